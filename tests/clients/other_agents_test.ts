import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { expandGlobSync } from "@std/fs/expand-glob";
import { commands, listed } from "../agents/support.ts";
import { type Sandbox, test } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { succeed } from "./harness.ts";
import type { MockModel } from "./mock_model.ts";
import { useCopilot, useGemini, useOpencode } from "./other_agents.ts";

const COMMAND = "echo from-the-shell; exit 3";

/** Runs `xg` from another directory, with flags that make the agent answer one prompt and end. */
async function assertResumes(box: Sandbox, model: MockModel, prompt: string, ...flags: string[]) {
  const [[hash, count]] = await listed(box, "hash", "prompts");
  await succeed(box, ["xg", hash, ...flags, "--", "-p", prompt]);
  assertStringIncludes(model.requests.findLast((request) => request.includes(prompt))!, "from-the-shell");
  assertEquals(await listed(box, "hash", "prompts"), [[hash, count + 1]]);
}

test("a Gemini CLI session has its jobs, and is restored after its expiry and moved", async (box) => {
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

  for (const { path } of expandGlobSync(".gemini/tmp/*/chats/*.jsonl", { root: box.home })) {
    box.write(path, box.read(path).replace(/"\d{4}(-\d\d-\d\dT)/g, '"2020$1'));
  }
  await succeed(box, ["xs", box.rows()[0].session_id]);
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

test("a Copilot CLI session has its jobs, fires only its own hooks, and is moved", async (box) => {
  const dir = box.mkdir("My Shop");
  const model = useCopilot(box);
  model.script["run it"] = [
    { tool: "bash", input: { command: COMMAND, description: "fail" } },
    // Copilot reads a job that has ended by itself, which the script would count as a move of its own.
    { tool: "bash", input: { command: "sleep 1; exit 2", mode: "async", description: "job" } },
  ];
  // Claude Code's hooks are registered too, and must stay silent.
  box.mkdir(".claude");
  await succeed(box, ["xmarks", "setup", "--yes", "--hooks-only"]);
  await succeed(box, ["copilot", "--allow-all", "-p", "run it"], dir);
  assertEquals(box.rows().map((row) => [row.tool, row.reason]), [["copilot", "complete"]]);
  assertEquals(await commands(box, "xj", "status", "exit_code"), [["failed", 2]]);

  const moved = box.mkdir("moved");
  model.script["after the move"] = [{ tool: "bash", input: { command: "touch here", description: "mark" } }];
  box.env.COPILOT_ALLOW_ALL = "true";
  for (const flags of [["--dir", moved], []]) {
    await assertResumes(box, model, "after the move", ...flags);
    assert(box.exists("moved/here"));
    box.remove("moved/here");
  }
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
