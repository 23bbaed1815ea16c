import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { parseLines, type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { trustCodexHooks, useClaude, useCodex } from "./harness.ts";
import type { MockModel } from "./mock_model.ts";

const TYPING_PAUSE = 600;

async function openShell(box: Sandbox, cwd: string) {
  const terminal = await Terminal.open(box, ["bash", "-i"], { cwd, columns: 120 });
  await terminal.enter("PS1='$PWD at-prompt> '");
  await terminal.shows(`${cwd} at-prompt>`);
  return terminal;
}

async function failedJob(box: Sandbox) {
  return (await waitFor("the job to fail", async () => {
    return parseLines((await box.run(["xj", "--json"])).stdout).find((job) => job.status === "failed");
  }));
}

async function resumedRequest(terminal: Terminal, model: MockModel) {
  await terminal.enter("what came next", TYPING_PAUSE);
  return await waitFor("the resumed request", () => {
    return model.requests.find((request) => request.includes("what came next") && request.includes("Soak started"));
  });
}

test("Claude Code: setup, a failing job, a star, exit, summary and xg", async (box) => {
  const dir = box.mkdir("my shop");
  box.env.SHELL = "/bin/bash";
  const model = useClaude(box, dir, { summary: "Soak test of the cart", detail: "The soak failed. It needs a rerun." });
  model.script["start the soak"] = [
    { tool: "Bash", input: { command: "sleep 1; exit 7", run_in_background: true } },
    { text: "Soak started." },
  ];
  await box.ok(["xmarks", "setup", "--yes"]);

  const first = await openShell(box, dir);
  await first.enter("claude");
  await first.shows("for shortcuts");
  await first.enter("start the soak", TYPING_PAUSE);
  assertEquals((await failedJob(box)).exit_code, 7);
  await waitFor("the hooks", () => box.rows()[0]?.reason === "in_progress" && box.exists(".xmarks/jobs.jsonl"));
  assertEquals((await box.json(["xl"]))[0].live, true);
  await first.shows("Done.");
  await first.type("!");
  await first.enter("xs a note", TYPING_PAUSE);
  await first.shows("starred ");
  await waitFor("the turn to end", async () => (await first.screen()).split("Done.").length > 2);
  await first.enter("/exit", TYPING_PAUSE);
  await waitFor("the summary", () => box.rows()[0].summary_source);

  const [session, ...others] = await box.json(["xl", "-a"]);
  assertEquals(others, [], "the summary's own call leaves no session");
  const { note, summary, detail, reason, starred, live, prompts } = session;
  assertEquals({ note, summary, detail, reason, starred, live, prompts }, {
    note: "a note",
    summary: "Soak test of the cart",
    detail: "The soak failed. It needs a rerun.",
    reason: "prompt_input_exit",
    starred: true,
    live: false,
    prompts: 1,
  });
  assertEquals((await box.json(["xj"])).length, 1);

  const second = await openShell(box, box.home);
  await second.enter(`xg ${session.hash}`);
  await second.shows("Soak started.");
  assertStringIncludes(await resumedRequest(second, model), "start the soak");
  await second.shows("what came next");
  await waitFor("the reply", async () => (await second.screen()).split("what came next")[1].includes("Done."));
  await second.enter("/exit", TYPING_PAUSE);
  await second.shows(`${dir} at-prompt>`);
  await waitFor("the second exit", () => box.rows()[0].prompts === 2);
  await box.settled();
  assertStringIncludes(await box.ok(["xmarks", "doctor"]), "last fired");
});

test("Codex: setup, trust, a failing job, a star, exit and xg", async (box) => {
  const dir = box.mkdir("my shop");
  box.env.SHELL = "/bin/bash";
  const model = useCodex(box, dir);
  // Codex runs `!` commands in a login shell.
  box.write(".profile", `PATH=${box.env.PATH}\n`);
  model.script["start the soak"] = [
    { tool: "exec_command", input: { cmd: "echo warming up" } },
    { tool: "exec_command", input: { cmd: "sleep 4; exit 7", yield_time_ms: 250 } },
    { text: "Soak started." },
  ];
  assertStringIncludes(await box.ok(["xmarks", "setup", "--yes"]), "trust");
  await trustCodexHooks(box, dir);

  const first = await openShell(box, dir);
  await first.enter("codex --no-daemon");
  await first.shows("Ask Codex");
  await first.enter("start the soak", TYPING_PAUSE);
  await first.shows("Soak started.");
  assertEquals((await failedJob(box)).exit_code, 7);
  await waitFor("the prompt hook", () => box.rows()[0]?.reason === "in_progress");
  const [{ session_id, live, hash }] = await box.json(["xl"]);
  assert(live);
  assertStringIncludes(box.read(`.local/share/agent-history/log/${session_id}.jsonl`), "echo warming up");
  await first.enter("!xs a note", TYPING_PAUSE);
  await waitFor("the star", () => box.rows()[0].starred);
  await first.shows("starred ");
  await first.enter("/quit", TYPING_PAUSE);
  await waitFor("the exit", () => box.rows()[0].reason === "other");
  await waitFor("the session to close", async () => !(await box.json(["xl"]))[0].live);
  assertEquals((await box.json(["xl"])).map((row) => [row.title, row.prompts]), [["a note", 1]]);

  const second = await openShell(box, box.home);
  await second.enter(`xg ${hash} -- --no-daemon`);
  await second.shows("Soak started.");
  assertStringIncludes(await resumedRequest(second, model), "start the soak");
});

for (const signal of ["SIGKILL", "SIGHUP"] as const) {
  test(`Claude Code that gets ${signal} is listed as interrupted, and was not while it ran`, async (box) => {
    const dir = box.mkdir("shop");
    box.env.XMARKS_AUTOSUMMARY = "first";
    useClaude(box, dir);
    await box.ok(["xmarks", "setup", "--yes", "--hooks-only"]);
    const terminal = await Terminal.open(box, ["claude"], { cwd: dir });
    await terminal.shows("for shortcuts");
    await terminal.enter("unfinished work", TYPING_PAUSE);
    await waitFor("the prompt", async () => box.rows().length > 0 && (await box.json(["xl"]))[0]?.transcript);
    const interrupted = async () => (await box.json(["xl", "--interrupted"])).map(({ summary }) => summary);
    assertEquals(await interrupted(), []);
    Deno.kill(Number((await terminal.tmux("display-message", "-p", "#{pane_pid}")).stdout), signal);
    await terminal.shows("Pane is dead");
    assertEquals(await interrupted(), ["unfinished work"]);
  });
}
