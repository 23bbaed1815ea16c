import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { BIN, type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { claudeSession, codexSession } from "../support/sessions.ts";
import { Terminal } from "../support/terminal.ts";
import { client as claude } from "./agents/claude.ts";
import { client as codex } from "./agents/codex.ts";
import { succeed, useClaude, useCodex } from "./harness.ts";

/** Codex keeps its variables from a server unless the entry names them. */
function useCodexElsewhere(box: Sandbox, dir: string) {
  const model = useCodex(box, dir);
  Deno.renameSync(box.path(".codex"), box.env.CODEX_HOME = box.path("work account"));
  box.env.XDG_CACHE_HOME = box.mkdir("cache");
  codexSession(box, { dir }).prompt("the queue broker of the usual account is a stranger");
  return model;
}

function setUp(box: Sandbox) {
  box.write(".config/xmarks/config.jsonc", '{"summary.mode": "first"}');
  return succeed(box, ["xmarks", "setup", "--yes"]);
}

test("Codex, in a further account and with another cache, searches and reads only that account", async (box) => {
  const dir = box.mkdir("shop");
  const model = useCodexElsewhere(box, dir);
  await setUp(box);
  model.script["pick a"] = [{ text: "We chose the heron broker." }];
  await succeed(box, codex.ask("pick a queue"), dir);
  const [{ hash }] = await box.json(["xf", "pick a queue"]);
  claudeSession(box, { dir, home: ".claude-other" }).prompt("this queue broker belongs to a stranger");

  model.script["remind me"] = [codex.mcp!("search", { query: "queue broker" }), codex.mcp!("read", { session: hash })];
  await succeed(box, codex.ask("remind me of the queue broker"), dir);
  const sent = model.requests.findLast((request) => request.includes("End of the record"));
  assert(sent, model.requests.at(-1)!.slice(-2000));
  for (const part of [`## session ${hash}`, "| We chose the heron broker.", "Withheld: 1 matching", "has 2 steps"]) {
    assertStringIncludes(sent, part);
  }
  assertEquals(["stranger", "| remind me"].filter((part) => sent.includes(part)), []);
  assert(!box.exists(".cache/xmarks"));
});

for (const client of [claude, { ...codex, use: useCodexElsewhere }]) {
  test(`in the shell of ${client.agent}, xmarks recall keeps to the account`, async (box) => {
    const dir = box.mkdir("shop");
    const model = await client.use(box, dir);
    await succeed(box, client.ask("pick a queue"), dir);
    claudeSession(box, { dir, home: ".claude-other" }).prompt("the queue of a stranger");
    model.script["remind me"] = [client.shell(`${BIN}/xmarks recall search queue`)];
    await succeed(box, client.ask("remind me of the queue"), dir);
    const sent = model.requests.at(-1)!;
    assertEquals(["| pick a queue", "| remind me", "stranger"].map((part) => sent.includes(part)), [
      true,
      false,
      false,
    ]);
  });
}

test("an entry that setup adds while Claude Code is open outlasts its exit", async (box) => {
  const dir = box.mkdir("shop");
  useClaude(box, dir);
  const terminal = await Terminal.open(box, ["claude"], { cwd: dir });
  await terminal.shows("for shortcuts");
  await setUp(box);
  await terminal.enter("/exit", 500);
  await waitFor("the exit to be saved", () => box.read(".claude.json").includes("lastSessionId"));
  assertEquals(Object.keys(JSON.parse(box.read(".claude.json")).mcpServers), ["xmarks"]);
});

test("after /clear, Claude Code's server finds the earlier session and leaves out the new one", async (box) => {
  const dir = box.mkdir("shop");
  const model = useClaude(box, dir);
  await setUp(box);
  model.script["remind me"] = [claude.mcp!("search", { query: "queue" })];
  const terminal = await Terminal.open(box, ["claude", "--allowedTools", "mcp__xmarks"], { cwd: dir });
  await terminal.shows("for shortcuts");
  await terminal.enter("pick a queue", 500);
  await terminal.shows("Done.");
  await terminal.enter("/clear", 500);
  await waitFor("the first session to end", () => box.rows()[0]?.reason === "clear");
  await terminal.enter("remind me of the queue", 500);
  const sent = await waitFor("the answer", () => model.requests.find((text) => text.includes("End of the record")));
  assertEquals(["| pick a queue", "| remind me"].map((part) => sent!.includes(part)), [true, false]);
});
