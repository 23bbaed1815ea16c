import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { skills } from "../../lib/setup/skills.ts";
import { copyCheckout, OFFLINE_BUILD } from "../support/checkout.ts";
import { BIN, parseLines, type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { claudeSession } from "../support/sessions.ts";
import { Terminal } from "../support/terminal.ts";
import { useClaude } from "./harness.ts";

const DATA = ".claude/plugins/data/xmarks-xmarks";

/** A home with Claude Code and the plugin, and no xmarks on PATH. */
async function installPlugin(box: Sandbox) {
  const dir = box.mkdir("shop");
  const model = useClaude(box, dir);
  box.env.PATH = box.env.PATH.replace(`:${BIN}`, "");
  const checkout = copyCheckout(box, "the checkout");
  await box.ok(["claude", "plugin", "marketplace", "add", checkout]);
  await box.ok(["claude", "plugin", "install", "xmarks@xmarks"]);
  const ask = (prompt: string) => box.run(["claude", "-p", prompt], { cwd: dir, env: OFFLINE_BUILD });
  return { dir, model, ask };
}

/** `claude -p` kills the hooks that are still running when it ends, so the session goes on for a while. */
const commandThenPause = (command: string) =>
  [command, "sleep 2"].map((command) => ({ tool: "Bash", input: { command } }));

function audited(box: Sandbox, id: string) {
  const file = `.local/share/agent-history/log/${id}.jsonl`;
  return box.exists(file) ? parseLines(box.read(file)).map(({ command }) => command) : [];
}

test("Claude Code accepts the plugin and its marketplace", async (box) => {
  useClaude(box, box.home);
  const checkout = copyCheckout(box, "checkout");
  for (const manifest of ["plugin.json", "marketplace.json"]) {
    const report = await box.ok(["claude", "plugin", "validate", "--strict", `${checkout}/.claude-plugin/${manifest}`]);
    assertStringIncludes(report, "Validation passed");
  }
});

test("with only the plugin, the very first session is recorded, and the next has the commands", async (box) => {
  const { dir, model, ask } = await installPlugin(box);
  model.script["first"] = commandThenPause("echo one");
  await ask("first");
  const [{ session_id, summary }] =
    await waitFor("the ended row", () => box.rows()[0]?.reason === "other" && box.rows()) || [];
  assertEquals(summary, "first");
  await waitFor("the command", () => audited(box, session_id).includes("echo one"));
  for (const { name } of skills("xmarks")) assertStringIncludes(model.requests.join(), `xmarks:${name}`);

  const terminal = await Terminal.open(box, ["claude"], { cwd: dir });
  await terminal.shows("for shortcuts");
  await terminal.enter("second", 500);
  await terminal.shows("Done.");
  await terminal.type("!");
  await terminal.enter("xs from the plugin", 500);
  await terminal.shows("starred");
  await terminal.enter("/exit", 500);
  await waitFor("the second row", () => box.rows().some(({ reason }) => reason === "prompt_input_exit"));
  const listed = await box.json([box.path(`${DATA}/bin/xl`), "-s"]);
  assertEquals(listed.map(({ note }) => note), ["from the plugin"]);
  assert(!box.exists(".local/bin"));
});

test("with the plugin and setup, nothing is done twice", async (box) => {
  const { model, ask } = await installPlugin(box);
  await box.ok([`${BIN}/xmarks`, "setup", "--yes"]);
  model.script["both"] = commandThenPause("echo once");
  await ask("both");
  await waitFor("the ended row", () => box.rows()[0]?.reason === "other");
  assertEquals(audited(box, box.rows()[0].session_id).filter((command) => command === "echo once"), ["echo once"]);
  assert(!box.exists(`${DATA}/build.log`));
  assertEquals(new Set(model.requests.join().match(/mcp__\w*xmarks__search/g)).size, 1);
  const request = model.requests.find((text) => text.includes("both") && text.includes('"name":"Bash"'))!;
  for (const { name } of skills("xmarks")) {
    assertEquals(request.match(new RegExp(`- (xmarks:)?${name}:`, "g"))?.length, 1);
  }
});

test("the plugin serves recall, and stands down where the account has it registered", async (box) => {
  const { dir, model } = await installPlugin(box);
  box.env.PATH += `:${BIN}`;
  box.write(".config/xmarks/config.jsonc", '{"summary.mode": "first"}');
  claudeSession(box, { dir }).prompt("pick a queue").reply("We chose the heron broker.");
  const server = "mcp__plugin_xmarks_xmarks";
  model.script["which"] = [{ tool: `${server}__search`, input: { query: "queue broker" } }];
  await box.run(["claude", "-p", "which one", "--allowedTools", server], { cwd: dir });
  assertStringIncludes(model.requests.at(-1)!, "| We chose the heron broker.");

  await box.ok(["claude", "mcp", "add", "-s", "user", "xmarks", "--", `${BIN}/xmarks`, "mcp", "--agent", "claude"]);
  await box.run(["claude", "-p", "hello"], { cwd: dir });
  assertEquals([...new Set(model.requests.at(-1)!.match(/mcp__\w*xmarks__search/g))], ["mcp__xmarks__search"]);
  await waitFor("both sessions to end", () => box.rows().filter(({ reason }) => reason === "other").length === 2);
});
