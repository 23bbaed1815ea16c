// What a person types into the dialogs of Gemini CLI and Copilot CLI, and what their tools report.
import { assertEquals } from "@std/assert";
import { delay } from "@std/async";
import { commands, listed, progress, shown, usage } from "../agents/support.ts";
import { type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { useCopilot, useGemini } from "./other_agents.ts";

async function steps(box: Sandbox) {
  const [[id]] = await listed(box, "session_id");
  return (await shown(box, id)).filter((step) => !step.startsWith("reply"));
}

/** Waits for a dialog, and then presses keys one by one. A dialog drops keys that come as it opens. */
async function choose(terminal: Terminal, dialog: string | RegExp, ...keys: string[]) {
  await terminal.shows(dialog);
  for (const key of keys) await delay(500).then(() => terminal.press(key));
  await delay(500);
}

test("Gemini CLI's questions, plans, edits and rewinds are read", async (box) => {
  const model = useGemini(box);
  box.write("shop/a.txt", "one\n");
  model.script["add a cache"] = [
    { tool: "ask_user", input: { questions: [{ question: "Which store?", header: "Store", type: "text" }] } },
    { tool: "write_file", input: { file_path: "cache.md", content: "# Cache plan\n" } },
    { tool: "exit_plan_mode", input: { plan_filename: "cache.md" } },
    { tool: "exit_plan_mode", input: { plan_filename: "cache.md" } },
    { tool: "replace", input: { file_path: "a.txt", old_string: "one", new_string: "two", instruction: "x" } },
    { text: "Cached." },
  ];
  const argv = ["gemini", "--approval-mode", "plan", "-i", "add a cache"];
  const terminal = await Terminal.open(box, argv, { cwd: "shop" });
  await choose(terminal, "Which store?");
  await terminal.enter("sqlite", 500);
  await choose(terminal, "Type your feedback", "Down", "Down");
  await terminal.enter("no redis", 500);
  await choose(terminal, /Feedback: no redis[^]*Type your feedback/, "Enter");
  await choose(terminal, "Cached.");
  await terminal.enter("a mistake", 500);
  await choose(terminal, "Done.");
  await terminal.enter("/rewind", 500);
  await choose(terminal, "Stay at current", "Up", "Enter");
  await choose(terminal, "Confirm Rewind", "Enter");
  await waitFor("the rewind", async () => (await steps(box)).some((step) => step.startsWith("undone")));
  assertEquals((await steps(box)).filter((step) => !step.includes("cache.md")), [
    "prompt | add a cache",
    "question | Which store?",
    "answer | sqlite",
    "plan | # Cache plan",
    "correction | no redis",
    "plan | # Cache plan",
    "edit | ~/shop/a.txt | @@ -1,1 +1,1 @@\n-one\n+two",
    "undone | prompt | a mistake",
    "undone | reply | Done.",
  ]);
  assertEquals(await usage(box), [["gemini-2.5-flash", 7, 350_000, 7, 0]]);
});

test("a Gemini CLI job ends when the agent sees it end", async (box) => {
  useGemini(box).script["run it"] = [
    { tool: "run_shell_command", input: { command: "sleep 1; touch ended; exit 2", is_background: true } },
    { tool: "run_shell_command", input: { command: "until [ -e ended ]; do sleep 0.1; done; sleep 1" } },
    { tool: "list_background_processes", input: {} },
  ];
  await box.run(["gemini", "--yolo", "-p", "run it"], { cwd: box.mkdir("shop") });
  assertEquals(await commands(box, "xj", "status", "exit_code"), [["failed", 2]]);
});

test("Copilot CLI's answers, refusals and to-dos are read", async (box) => {
  const model = useCopilot(box);
  const requestedSchema = { properties: { store: { type: "string" } } };
  model.script["add a cache"] = [
    { tool: "ask_user", input: { message: "Which store?", requestedSchema } },
    { tool: "bash", input: { command: "rm -r build", description: "clean" } },
    { tool: "sql", input: { description: "plan", query: "INSERT INTO todos (id, title) VALUES ('a', 'Write tests')" } },
    { text: "Cached." },
  ];
  const terminal = await Terminal.open(box, ["copilot"], { cwd: box.mkdir("shop") });
  await choose(terminal, "Do you trust", "Enter");
  await choose(terminal, "? help");
  await terminal.enter("add a cache", 500);
  await choose(terminal, "Which store?");
  await terminal.enter("sqlite", 500);
  await choose(terminal, "Do you want to run", "Down", "Down");
  await terminal.enter("keep the build", 500);
  await terminal.shows("Cached.");
  await waitFor("the last reply", async () => (await usage(box))[0]?.[1] === 4);
  assertEquals(await steps(box), [
    "prompt | add a cache",
    "question | Which store?",
    "answer | sqlite",
    "correction | keep the build",
  ]);
  assertEquals([await progress(box), await listed(box, "headless")], [[["Write tests"], false], [[false]]]);
});

test("a Copilot CLI one-shot run is scripted, and a command that it waited for is no job", async (box) => {
  const command = "echo one; until [ -e go ]; do sleep 0.1; done; echo two; exit 2";
  useCopilot(box).script["run it"] = [
    { tool: "bash", input: { command, description: "slow", initial_wait: 1 } },
    { tool: "create", input: { path: box.path("shop/go"), file_text: "now\n" } },
    { tool: "read_bash", input: { shellId: "0", delay: 20 } },
  ];
  await box.run(["copilot", "--allow-all", "-p", "run it"], { cwd: box.mkdir("shop") });
  assertEquals([await listed(box, "headless"), await commands(box, "xj", "command")], [[[true]], []]);
  assertEquals((await steps(box))[1], `command | ${command} | 2 | one\ntwo`);
});
