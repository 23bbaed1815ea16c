import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { BIN, type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { claudeSession, codexSession } from "../support/sessions.ts";
import { Terminal } from "../support/terminal.ts";
import { useClaude, useCodex } from "./harness.ts";
import type { MockModel, Move } from "./mock_model.ts";
import { upgradeOpencode, useCopilot, useGemini, useOpencode } from "./other_agents.ts";

interface Client {
  use(box: Sandbox, dir: string): MockModel;
  /** Answers one prompt, with leave to use the tools. */
  argv(prompt: string): string[];
  call(tool: string, input: object): Move;
  /** What the model does before its first call. */
  opening?: Move[];
}

const prefixed = (prefix: string) => (tool: string, input: object) => ({ tool: prefix + tool, input });

function useOpencodeWithHome(box: Sandbox) {
  box.mkdir(".local/share/opencode");
  return useOpencode(box);
}

const CLIENTS: Record<string, Client> = {
  "Claude Code": {
    use: useClaude,
    argv: (prompt) => ["claude", "-p", prompt, "--allowedTools", "mcp__xmarks"],
    call: prefixed("mcp__xmarks__"),
  },
  "Codex, in a further account and with another cache": {
    use(box, dir) {
      const model = useCodex(box, dir);
      Deno.renameSync(box.path(".codex"), box.env.CODEX_HOME = box.path("work account"));
      box.env.XDG_CACHE_HOME = box.mkdir("cache");
      codexSession(box, { dir }).prompt("the queue broker of the usual account is a stranger");
      return model;
    },
    argv: (prompt) => ["codex", "exec", "--skip-git-repo-check", prompt],
    call: (tool, input) => ({ namespace: "mcp__xmarks", tool, input }),
  },
  "Gemini CLI": { use: useGemini, argv: (prompt) => ["gemini", "--yolo", "-p", prompt], call: prefixed("mcp_xmarks_") },
  "opencode 1": { use: useOpencodeWithHome, argv: (prompt) => ["opencode", "run", prompt], call: prefixed("xmarks_") },
  "opencode 2": {
    use: (box) => (upgradeOpencode(box), useOpencodeWithHome(box)),
    argv: (prompt) => ["opencode", "run", "--standalone", "--auto", prompt],
    call: (tool, input) => ({
      tool: "execute",
      input: { code: `return await tools.xmarks.${tool}(${JSON.stringify(input)})` },
    }),
    // It asks the model before its servers have started.
    opening: [{ tool: "shell", input: { command: "sleep 3" } }],
  },
  "Copilot CLI": { use: useCopilot, argv: (prompt) => ["copilot", "-p", prompt], call: prefixed("xmarks-") },
};

async function succeed(box: Sandbox, argv: string[], cwd?: string) {
  const { code, stdout, stderr } = await box.run(argv, { cwd });
  assertEquals(code, 0, `${argv.join(" ")}\n${stdout}${stderr}`);
  await box.settled();
}

function setUp(box: Sandbox) {
  box.write(".config/xmarks/config.jsonc", '{"summary.mode": "first"}');
  return succeed(box, ["xmarks", "setup", "--yes"]);
}

for (const [name, { use, argv, call, opening = [] }] of Object.entries(CLIENTS)) {
  test(`${name} searches and reads its earlier session, and no other account's`, async (box) => {
    const dir = box.mkdir("shop");
    const model = use(box, dir);
    await setUp(box);
    model.script["pick a"] = [{ text: "We chose the heron broker." }];
    await succeed(box, argv("pick a queue"), dir);
    const [{ hash }] = await box.json(["xf", "pick a queue"]);
    claudeSession(box, { dir, home: ".claude-other" }).prompt("this queue broker belongs to a stranger");

    model.script["remind me"] = [
      ...opening,
      call("search", { query: "queue broker" }),
      call("read", { session: hash }),
    ];
    await succeed(box, argv("remind me of the queue broker"), dir);
    const sent = model.requests.findLast((request) => request.includes("End of the record"));
    assert(sent, model.requests.at(-1)!.slice(-2000));
    for (const part of [`## session ${hash}`, "| We chose the heron broker.", "Withheld: 1 matching", "has 2 steps"]) {
      assertStringIncludes(sent, part);
    }
    assertEquals(["stranger", "| remind me"].filter((part) => sent.includes(part)), []);
    if (box.env.XDG_CACHE_HOME) assert(!box.exists(".cache/xmarks"));
  });
}

for (
  const [name, tool, key] of [["Claude Code", "Bash", "command"], [Object.keys(CLIENTS)[1], "exec_command", "cmd"]]
) {
  test(`in the shell of ${name}, xmarks recall keeps to the account`, async (box) => {
    const [{ use, argv }, dir] = [CLIENTS[name], box.mkdir("shop")];
    const model = use(box, dir);
    await succeed(box, argv("pick a queue"), dir);
    claudeSession(box, { dir, home: ".claude-other" }).prompt("the queue of a stranger");
    model.script["remind me"] = [{ tool, input: { [key]: `${BIN}/xmarks recall search queue` } }];
    await succeed(box, argv("remind me of the queue"), dir);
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
  model.script["remind me"] = [CLIENTS["Claude Code"].call("search", { query: "queue" })];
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
