import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { expandGlobSync } from "@std/fs/expand-glob";
import { commands, found, listed } from "../agents/support.ts";
import { type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import type { MockModel } from "./mock_model.ts";
import { useCopilot, useGemini, useOpencode } from "./other_agents.ts";

const COMMAND = "echo from-the-shell; exit 3";

async function succeed(box: Sandbox, argv: string[], cwd?: string) {
  const { code, stdout, stderr } = await box.run(argv, { cwd });
  assertEquals(code, 0, `${argv.join(" ")}\n${stdout}${stderr}`);
  await box.settled();
}

/** Checks the one session that `run it` made, stars it and waits for its kept copy. */
async function assertRecorded(box: Sandbox, tool: string, dir: string) {
  assertEquals(await listed(box, "tool", "dir", "summary"), [[tool, dir, "run it"]]);
  const [[id, hash]] = await listed(box, "session_id", "hash");
  assertEquals(await found(box, "run it"), [id]);
  assertEquals((await commands(box, "xr", "command", "exit_code")).find(([command]) => command === COMMAND), [
    COMMAND,
    3,
  ]);
  await succeed(box, ["xs", hash, "why"]);
  await waitFor("the kept copy", async () => (await listed(box, "kept"))[0][0]);
  return { id, hash };
}

function assertHistorySent(model: MockModel, prompt: string) {
  assertStringIncludes(model.requests.findLast((request) => request.includes(prompt))!, "from-the-shell");
}

/** Runs `xg` from another directory, with flags that make the agent answer one prompt and end. */
async function assertResumes(box: Sandbox, model: MockModel, prompt: string, ...flags: string[]) {
  const [[hash, count]] = await listed(box, "hash", "prompts");
  await succeed(box, ["xg", hash, ...flags, "--", "-p", prompt]);
  assertHistorySent(model, prompt);
  assertEquals(await listed(box, "hash", "prompts"), [[hash, count + 1]]);
}

test("a Gemini CLI session is recorded, resumed, restored after its expiry, and moved", async (box) => {
  const dir = box.mkdir("My Shop");
  const model = useGemini(box);
  model.script["run it"] = [
    { tool: "run_shell_command", input: { command: "sleep 5", is_background: true } },
    { tool: "run_shell_command", input: { command: COMMAND } },
  ];
  await succeed(box, ["xmarks", "setup", "--yes", "--hooks-only"]);
  await succeed(box, ["gemini", "--yolo", "-p", "run it"], dir);
  assertEquals(box.rows().map((row) => [row.tool, row.reason, row.prompts]), [["gemini", "exit", 1]]);
  assertEquals(await commands(box, "xj", "command"), [["sleep 5"]]);
  await assertResumes(box, model, "where were we");

  for (const { path } of expandGlobSync(".gemini/tmp/*/chats/*.jsonl", { root: box.home })) {
    box.write(path, box.read(path).replace(/"\d{4}(-\d\d-\d\dT)/g, '"2020$1'));
  }
  await assertRecorded(box, "gemini", dir);
  box.remove(".gemini/tmp");
  box.remove(".gemini/projects.json");
  await assertResumes(box, model, "after the restore");
  await assertResumes(box, model, "after the move", "--dir", box.mkdir("other/My Shop"));
});

test("what Gemini CLI compresses stays, once", async (box) => {
  const model = useGemini(box);
  const prompts = [`first ${"filler ".repeat(300)}`.trim(), "second"];
  model.script.first = [{ tool: "run_shell_command", input: { command: COMMAND } }, { text: "Ran it." }];
  const terminal = await Terminal.open(box, ["gemini", "--yolo", "-i", prompts[0]], { cwd: box.mkdir("shop") });
  await terminal.shows("Ran it.");
  await terminal.enter(prompts[1], 500);
  await terminal.shows("Done.");
  await terminal.enter("/compress", 500);
  await terminal.shows("history compressed");
  assertEquals([await listed(box, "prompts"), await commands(box, "xr", "command")], [[[2]], [[COMMAND]]]);
  for (const prompt of prompts) assertEquals((await box.json(["xf", prompt])).map((hit) => hit.matches), [1]);
});

test("a Copilot CLI session is recorded, starred from inside, resumed and restored", async (box) => {
  const dir = box.mkdir("My Shop");
  const model = useCopilot(box);
  model.script["run it"] = [
    { tool: "bash", input: { command: "xs from inside", description: "star" } },
    { tool: "bash", input: { command: COMMAND, description: "fail" } },
    // Copilot reads a job that has ended by itself, which the script would count as a move of its own.
    { tool: "bash", input: { command: "sleep 1; exit 2", mode: "async", description: "job" } },
  ];
  // Claude Code's hooks are registered too, and must stay silent.
  box.mkdir(".claude");
  await succeed(box, ["xmarks", "setup", "--yes", "--hooks-only"]);
  await succeed(box, ["copilot", "--allow-all", "-p", "run it"], dir);
  assertEquals(box.rows().map((row) => [row.tool, row.reason, row.note]), [["copilot", "complete", "from inside"]]);
  assertEquals(await commands(box, "xj", "status", "exit_code"), [["failed", 2]]);
  await assertResumes(box, model, "where were we");

  await assertRecorded(box, "copilot", dir);
  box.remove(".copilot");
  await assertResumes(box, model, "after the restore");
  const moved = box.mkdir("moved");
  model.script["after the move"] = [{ tool: "bash", input: { command: "touch here", description: "mark" } }];
  box.env.COPILOT_ALLOW_ALL = "true";
  for (const flags of [["--dir", moved], []]) {
    await assertResumes(box, model, "after the move", ...flags);
    assert(box.exists("moved/here"));
    box.remove("moved/here");
  }
});

test("an opencode session is listed, and resumed after opencode has deleted it", async (box) => {
  const dir = box.mkdir("My Shop");
  const model = useOpencode(box);
  model.script["run it"] = [{ tool: "bash", input: { command: COMMAND, description: "fail" } }];
  await succeed(box, ["opencode", "run", "run it"], dir);
  assertEquals(await listed(box, "title", "headless"), [["Mock title", true]]);
  const { id, hash } = await assertRecorded(box, "opencode", dir);
  await succeed(box, ["opencode", "session", "delete", id], dir);
  assertEquals(await listed(box, "transcript", "summary"), [[null, "run it"]]);

  const terminal = await Terminal.open(box, ["xg", hash]);
  await terminal.shows(/from-the-shell[^]*Done/);
  await terminal.enter("where were we", 500);
  await terminal.shows(/where were we[^]*Done/);
  assertHistorySent(model, "where were we");
  assertEquals(await listed(box, "dir", "prompts", "headless"), [[dir, 2, false]]);
});

test("a restored opencode session has its subagents again", async (box) => {
  const dir = box.mkdir("shop");
  const model = useOpencode(box);
  model.script["delegate"] = [{
    tool: "task",
    input: { description: "Sub", prompt: "run it", subagent_type: "general" },
  }];
  model.script["run it"] = [{ tool: "bash", input: { command: COMMAND, description: "fail" } }];
  await succeed(box, ["opencode", "run", "delegate"], dir);
  const [[id]] = await listed(box, "session_id");
  await box.ok(["xs", id]);
  await succeed(box, ["opencode", "session", "delete", id], dir);
  await succeed(box, ["xg", id, "--", "--version"]);
  await box.ok(["rm", "-r", ".xmarks/archive"]);
  assertEquals(await commands(box, "xr", "session_id", "command", "by"), [[id, COMMAND, "subagent"]]);
});
