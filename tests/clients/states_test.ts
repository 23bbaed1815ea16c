import { assertEquals, assertMatch } from "@std/assert";
import { type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { trustCodexHooks, useClaude, useCodex } from "./harness.ts";
import { useCopilot, useGemini, useOpencode } from "./other_agents.ts";

/** It runs until the test lets it end, so that the time after an approval can be looked at. */
const COMMAND = "touch started; until test -e release; do sleep 0.2; done";
const QUESTIONS = [{
  question: "Which colour?",
  header: "Colour",
  multiSelect: false,
  options: [{ label: "Red", description: "warm" }, { label: "Blue", description: "cold" }],
}];

async function reaches(box: Sandbox, state: string, count = 1) {
  let rows: Awaited<ReturnType<Sandbox["json"]>> = [];
  await waitFor(() => `${state} in ${JSON.stringify(rows)}`, async () => {
    rows = await box.json(["xl", "--open"]);
    return rows.length === count && rows[0].state === state;
  });
  return rows[0];
}

/** Agents drop keys that come just as a prompt appears. */
async function answer(terminal: Terminal, prompt: string, key: string) {
  await terminal.shows(prompt);
  await waitFor(`${prompt} to go`, async () => {
    await terminal.press(key);
    return await waitFor("", async () => !(await terminal.screen()).includes(prompt), 3).catch(() => false);
  });
}

/** Hides the agent's window, and has xg bring it back from another one. */
async function jumpsBack(terminal: Terminal, pane = "%0") {
  // The window stays open, because tmux would also go back if it closed.
  await terminal.tmux("new-window", "sleep 0.2; xg --waiting; cat");
  await waitFor("the jump", async () => (await terminal.tmux("display", "-p", "#{pane_id}")).stdout === `${pane}\n`);
}

/** Takes a session through a prompt that is approved, one that is dismissed, and one at which it is killed. */
async function walkThrough(box: Sandbox, terminal: Terminal, prompt: string, ask?: () => Promise<void>) {
  await terminal.enter("run it", 800);
  const waiting = await reaches(box, "waiting");
  assertEquals([waiting.waiting_for, waiting.live], ["permission prompt", true]);
  await waitFor("the command", async () => (await reaches(box, "waiting")).pending === COMMAND);
  assertEquals(await box.ok(["xmarks", "status"]), "1 waiting\n");
  await jumpsBack(terminal);

  await answer(terminal, prompt, "Enter");
  await waitFor("the command to start", () => box.exists("shop/started"));
  assertEquals((await reaches(box, "busy")).pending, null);
  assertEquals(await box.ok(["xmarks", "status"]), "1 busy\n");
  box.write("shop/release", "");
  await reaches(box, "idle");
  assertEquals(await box.ok(["xmarks", "status"]), "");

  await terminal.enter("run it again", 800);
  await reaches(box, "waiting");
  await answer(terminal, prompt, "Escape");
  await reaches(box, "idle");

  await ask?.();
  await terminal.enter("run it once more", 800);
  // Claude Code reports its state before it writes the prompt, and a kill between the two would lose the prompt.
  await waitFor("the prompt to be written", async () => (await box.run(["xf", "once more"])).code === 0);
  Deno.kill((await reaches(box, "waiting")).pid, "SIGKILL");
  await waitFor("the session to close", async () => (await box.json(["xl", "--open"])).length === 0);
  assertEquals(await box.ok(["xmarks", "status"]), "");
}

function asking(box: Sandbox, terminal: Terminal, shown: string) {
  return async () => {
    await terminal.enter("ask me", 800);
    await waitFor("the question", async () => (await reaches(box, "waiting")).pending === "Which colour?");
    assertEquals((await reaches(box, "waiting")).waiting_for, "input needed");
    await answer(terminal, shown, "Escape");
    await reaches(box, "idle");
  };
}

const setUp = (box: Sandbox) => box.run(["xmarks", "setup", "--yes", "--hooks-only"]);

test("Claude Code's states, and reopening it after it was killed", async (box) => {
  const dir = box.mkdir("shop");
  const model = useClaude(box, dir);
  box.write(".claude/settings.json", JSON.stringify({ permissions: { defaultMode: "default" } }));
  model.script["run it"] = [{ tool: "Bash", input: { command: COMMAND } }];
  model.script["ask me"] = [{ tool: "AskUserQuestion", input: { questions: QUESTIONS } }];
  await setUp(box);
  const terminal = await Terminal.open(box, ["claude"], { cwd: dir });
  await reaches(box, "idle");
  await terminal.shows("for shortcuts");
  await walkThrough(box, terminal, "Do you want to proceed?", asking(box, terminal, "Type something"));

  await terminal.tmux("new-window", "xg --interrupted");
  await terminal.shows("Reopen 1 session");
  await terminal.enter("y");
  assertEquals((await reaches(box, "idle")).prompts, 4);
  assertMatch((await terminal.tmux("list-windows")).stdout, /shop/);
});

async function useAskingCodex(box: Sandbox, dir: string) {
  const model = useCodex(box, dir);
  const config = box.read(".codex/config.toml").replace('"never"', '"on-request"');
  box.write(".codex/config.toml", config.replace("danger-full-access", "read-only"));
  const input = {
    cmd: COMMAND,
    sandbox_permissions: "require_escalated",
    justification: "May I?",
    yield_time_ms: 30_000,
  };
  model.script["run it"] = [{ tool: "exec_command", input }];
  // Codex does not let a script yield while its prompt is open, so this one sleeps until it has yielded.
  const script = `// @exec: {"yield_time_ms": 100}
await new Promise((resolve) => setTimeout(resolve, 4000));
await tools.exec_command(${JSON.stringify(input)});`;
  model.script["script it"] = [
    { tool: "exec", script },
    { tool: "wait", input: { cell_id: "1", yield_time_ms: 60_000 } },
  ];
  box.mkdir(".codex/sessions");
  await setUp(box);
  await trustCodexHooks(box, dir);
}

test("Codex's states, in its own process", async (box) => {
  const dir = box.mkdir("shop");
  await useAskingCodex(box, dir);
  const terminal = await Terminal.open(box, ["codex", "--no-daemon"], { cwd: dir });
  await terminal.shows(/GPT-5.5/i);
  await walkThrough(box, terminal, "Yes, proceed");

  const [{ hash }] = await box.json(["xl"]);
  await terminal.tmux("new-window", `xg ${hash} -- --no-daemon`);
  await reaches(box, "idle");
});

test("Codex's shared server: xg finds the right one of two terminals, and a script can wait too", async (box) => {
  const dir = box.mkdir("shop");
  await useAskingCodex(box, dir);
  const terminal = await Terminal.open(box, ["codex"], { cwd: dir });
  const daemons = ["daemon", "daemon-updater"].map((name) => `.codex/app-server-daemon/${name}.pid`);
  box.cleanups.push(() => {
    for (const file of daemons.filter((each) => box.exists(each))) Deno.kill(JSON.parse(box.read(file)).pid, "SIGKILL");
  });
  await terminal.shows(/GPT-5.5/i);
  await terminal.enter("hello", 800);
  await reaches(box, "idle");

  await terminal.tmux("new-window", "-c", dir, "codex -m gpt-6-sol");
  await terminal.shows(/GPT-6/i);
  await terminal.enter("script it", 800);
  await terminal.shows("Yes, proceed");
  const { transcript, pending } = await reaches(box, "waiting", 2);
  assertEquals(pending, COMMAND);
  await waitFor("the script to yield", () => box.read(transcript).includes("Script running with cell ID 1"));
  await jumpsBack(terminal, "%1");
  await answer(terminal, "Yes, proceed", "Enter");
  await waitFor("the command to start", () => box.exists("shop/started"));
  const { pid } = await reaches(box, "busy", 2);
  Deno.kill(pid, "SIGKILL");
  await reaches(box, "idle");
  box.write("shop/release", "");
});

test("Gemini CLI's states", async (box) => {
  const model = useGemini(box);
  model.script["run it"] = [{ tool: "run_shell_command", input: { command: COMMAND } }];
  model.script["ask me"] = [{ tool: "ask_user", input: { questions: [{ ...QUESTIONS[0], type: "choice" }] } }];
  await setUp(box);
  const terminal = await Terminal.open(box, ["gemini"], { cwd: box.mkdir("shop") });
  await terminal.shows("Type your message");
  await reaches(box, "idle");
  await walkThrough(box, terminal, "Allow once", asking(box, terminal, "Enter to select"));
});

test("Copilot CLI's states", async (box) => {
  const dir = box.mkdir("shop");
  const model = useCopilot(box);
  model.script["run it"] = [{ tool: "bash", input: { command: COMMAND, description: "wait" } }];
  const requestedSchema = { properties: { colour: { type: "string" } } };
  model.script["ask me"] = [{ tool: "ask_user", input: { message: "Which colour?", requestedSchema } }];
  box.write(".copilot/config.json", JSON.stringify({ trustedFolders: [dir] }));
  const terminal = await Terminal.open(box, ["copilot"], { cwd: dir });
  await terminal.shows("mock-model");
  await walkThrough(box, terminal, "Do you want to", asking(box, terminal, "needs information"));
});

test("opencode's states", async (box) => {
  const model = useOpencode(box);
  model.script["run it"] = [{ tool: "bash", input: { command: COMMAND, description: "wait" } }];
  model.script["ask me"] = [{ tool: "question", input: { questions: QUESTIONS } }];
  box.env.OPENCODE_PERMISSION = JSON.stringify({ bash: "ask" });
  const terminal = await Terminal.open(box, ["opencode"], { cwd: box.mkdir("shop") });
  await terminal.shows("Ask anything");
  await walkThrough(box, terminal, "Permission required", asking(box, terminal, "Type your own answer"));
});
