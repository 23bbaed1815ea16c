import { assertEquals, assertStringIncludes } from "@std/assert";
import { delay } from "@std/async";
import { commands } from "../agents/support.ts";
import { parseLines, type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { useClaude } from "./harness.ts";

const TYPING_PAUSE = 600;
const bash = (command: string, more: object = {}) => ({ tool: "Bash", input: { command, ...more } });

/** Claude Code's screen, with what xmarks shows of its session. */
async function openClaude(box: Sandbox, dir: string) {
  const terminal = await Terminal.open(box, ["claude"], { cwd: dir, rows: 60 });
  await terminal.shows("for shortcuts");
  // The client writes files as it ends, which would get in the way of removing the sandbox.
  const pid = (await terminal.tmux("display-message", "-p", "#{pane_pid}")).stdout.trim();
  box.cleanups.push(async () => {
    await box.run(["sh", "-c", `kill ${pid}`]);
    await terminal.shows("Pane is dead");
  });
  const steps = async (...flags: string[]) =>
    parseLines((await box.run(["xmarks", "show", "--json", ...flags], { cwd: dir })).stdout);
  return {
    terminal,
    steps,
    say: (text: string) => terminal.enter(text, TYPING_PAUSE),
    /** Presses a key in a dialog until it has its effect. Keys that come too early are dropped. */
    async choose(dialog: string, key: string, effect: RegExp) {
      await terminal.shows(dialog);
      await waitFor(`${key} to give ${effect}`, async () => {
        await terminal.press(key);
        for (let looks = 0; looks < 15; looks++) {
          await delay(100);
          if (effect.test(await terminal.screen())) return true;
        }
      });
    },
    replied: (text: string) => waitFor(text, async () => (await steps()).some((step) => step.text === text)),
    prompts: async () =>
      (await steps()).filter(({ kind }) => kind === "prompt").map(({ text, undone }) =>
        undone ? `undone: ${text}` : text
      ),
  };
}

test("Claude Code: a refusal's reason, an answer, queued words and a task for /plan are prompts", async (box) => {
  const dir = box.mkdir("shop");
  const model = useClaude(box, dir);
  box.write(
    ".claude/settings.json",
    JSON.stringify({ permissions: { allow: ["Bash(sh:*)"], defaultMode: "default" } }),
  );
  box.write("shop/wait.sh", "until [ -e go ]; do sleep 0.1; done");
  const options = [{ label: "Redis", description: "fast" }, { label: "Memory", description: "simple" }];
  const questions = [{ question: "Which store?", header: "Store", multiSelect: false, options }];
  model.script["make a file"] = [bash("touch a")];
  model.script["pick a store"] = [{ tool: "AskUserQuestion", input: { questions } }];
  model.script["work slowly"] = [bash("sh wait.sh")];
  const { terminal, say, choose, replied, prompts, steps } = await openClaude(box, dir);
  const turnsEnded = (count: number) =>
    waitFor(`turn ${count}`, async () => (await steps()).filter(({ text }) => text === "Done.").length === count);

  await say("make a file");
  await choose("Do you want to proceed", "Up", /❯ \d\. No/);
  await choose("Do you want to proceed", "Tab", /❯ \d\. No, /);
  await say("call it pelican");
  await turnsEnded(1);
  await say("pick a store");
  await choose("Type something", "Down", /❯ \d\. Type something/);
  await say("use duckdb");
  await turnsEnded(2);
  await say("work slowly");
  await replied("sh wait.sh");
  await say("second thoughts");
  await choose("queued", "Up", /^(?![^]*queued)/);
  await terminal.press("C-u");
  await say("mind the indexes");
  await terminal.shows("queued");
  box.write("shop/go", "");
  await turnsEnded(3);
  await say("/plan redo the export");
  await replied("/plan redo the export");

  assertEquals(await prompts(), [
    "make a file",
    "call it pelican",
    "pick a store",
    "use duckdb",
    "work slowly",
    "undone: second thoughts",
    "mind the indexes",
    "/plan redo the export",
  ]);
  assertEquals(await commands(box, "xr", "command"), [["sh wait.sh"]]);
});

test("Claude Code: a rewind to the start, outputs, a diff, and jobs that end", async (box) => {
  const dir = box.mkdir("shop");
  const model = useClaude(box, dir);
  const permissions = { allow: ["Bash", "Write", "Monitor"], defaultMode: "default" };
  box.write(".claude/settings.json", JSON.stringify({ permissions }));
  model.script["do the work"] = [
    bash("seq 1 30000"),
    { tool: "Write", input: { file_path: `${dir}/a.txt`, content: "new\n" } },
    bash("sleep 100", { run_in_background: true }),
    { text: "Worked." },
  ];
  const { terminal, say, choose, replied, prompts, steps } = await openClaude(box, dir);

  await say("a false start");
  await replied("Done.");
  await say("another one");
  await waitFor("the second reply", async () => (await steps()).length === 4);
  await say("/rewind");
  await choose("(current)", "Up", / {2}❯ a false start/);
  await choose("(current)", "Enter", /Restore conversation/);
  await choose("Restore conversation", "Enter", /^(?![^]*Restore conversation)/);
  await terminal.press("C-u");
  await say("do the work");
  await replied("Worked.");
  const task_id = /with ID: (\w+)/.exec(model.requests.join())![1];
  model.script["stop it"] = [{ tool: "TaskStop", input: { task_id } }, { text: "Stopped." }];
  await say("stop it");
  await replied("Stopped.");
  model.script["watch it"] = [{
    tool: "Monitor",
    input: { command: "sleep 1; exit 3", description: "w", timeout_ms: 60_000 },
  }];
  await say("watch it");
  await waitFor("the monitor to end", async () => (await commands(box, "xj", "status"))[1]?.[0] === "failed");

  assertEquals(await prompts(), ["undone: a false start", "undone: another one", "do the work", "stop it", "watch it"]);
  assertEquals(await commands(box, "xj", "status", "exit_code"), [["killed", null], ["failed", 3]]);
  const detailed = await steps("--full", "--diff");
  assertStringIncludes(detailed.find(({ text }) => text === "seq 1 30000").output, "\n29999\n30000");
  assertEquals(detailed.find(({ kind }) => kind === "edit").diff, "@@ -0,0 +1,1 @@\n+new");
});
