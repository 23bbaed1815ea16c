import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { commands, found, listed } from "./agents/support.ts";
import { parseLines, type Sandbox, test } from "./support/sandbox.ts";
import { ClaudeSession, type SessionOptions } from "./support/sessions.ts";

const REFUSED = "The user doesn't want to proceed with this tool use.";
const ok = (content: string) => ({ content, is_error: false });
const error = (content: string) => ({ content, is_error: true });

/** Links its records as the client does. Setting `leaf` to an earlier record rewinds. */
class Linked extends ClaudeSession {
  leaf: string | null = null;
  fields: object = {};

  override record(body: object, extra: object = {}) {
    const record = super.record(body, { parentUuid: this.leaf, ...this.fields, ...extra });
    this.leaf = record.uuid;
    return record;
  }

  queue(operation: string, content?: string, more: object = {}) {
    return this.raw({ type: "queue-operation", operation, timestamp: this.tick(), content, ...more });
  }

  builtIn(name: string, args: string) {
    return this.user(`<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`)
      .user("<local-command-stdout>Set.</local-command-stdout>");
  }
}

const session = (box: Sandbox, options: SessionOptions = {}) => new Linked(box, options);
const steps = async (box: Sandbox, { id }: { id: string }, ...flags: string[]) =>
  parseLines(await box.ok(["xmarks", "show", id, "--json", ...flags]));

/** The prompts in order, with a mark on those that were undone. */
async function prompts(box: Sandbox, of: { id: string }) {
  return (await steps(box, of)).filter(({ kind }) => kind === "prompt").map(({ text, undone }) =>
    undone ? `undone: ${text}` : text
  );
}

test("a task given to a built-in command is a prompt, and a setting is not", async (box) => {
  session(box).builtIn("model", "opus").builtIn("goal", "clear").builtIn("plan", "").builtIn("rename", "my new name");
  const tasks = session(box).builtIn("goal", "accept tabs").builtIn("compact", "keep the tests")
    .user("<user-memory-input>use pnpm</user-memory-input>");
  tasks.raw(tasks.record({
    type: "system",
    subtype: "local_command",
    content: "<command-name>/btw</command-name><command-args>what is PKCE</command-args>",
  }));
  assertEquals(await listed(box, "session_id"), [[tasks.id]]);
  assertEquals(await prompts(box, tasks), [
    "/goal accept tabs",
    "/compact keep the tests",
    "use pnpm",
    "/btw what is PKCE",
  ]);
});

test("words typed into a dialog are prompts, and the questions are replies", async (box) => {
  const questions = [{ question: "Which store?", options: [{ label: "Redis", description: "fast" }] }];
  const said = `${REFUSED} To tell you how to proceed, the user said:\n`;
  const s = session(box).prompt("begin")
    .tool("AskUserQuestion", { questions }, ok("answered"), {
      answers: { "Which store?": "duckdb" },
      annotations: { "Which store?": { notes: "it is embedded" } },
    })
    .tool(
      "AskUserQuestion",
      { questions },
      ok('User has answered your questions: "A?"="yes", "B?"="no". Go on.'),
      undefined,
    )
    .tool("AskUserQuestion", { questions }, ok("nobody"), { answers: { "Which store?": "Redis" }, afkTimeoutMs: 9 })
    .tool(
      "AskUserQuestion",
      { questions },
      error(`${said}The user wants to clarify these questions.\n  Answer: heron`),
      "",
    )
    .tool(
      "WebFetch",
      { url: "x" },
      error(`${said}not that page\n\nNote: The user's next message may contain more.`),
      "",
    )
    .tool("Bash", { command: "touch a" }, error(REFUSED), "")
    .user([{ tool_use_id: "t", type: "tool_result", content: "ok" }, { type: "text", text: "and then lint" }])
    .user([{ tool_use_id: "u", type: "tool_result", content: "ok" }, { type: "text", text: "Tool loaded." }]);
  assertEquals(await prompts(box, s), [
    "begin",
    "duckdb\nit is embedded",
    "yes\nno",
    "heron",
    "not that page",
    "and then lint",
  ]);
  assertEquals(await found(box, "--in", "replies", "Redis: fast"), [s.id]);
});

test("queued words are a prompt once in every release, and withdrawn ones are undone", async (box) => {
  const s = session(box).prompt("begin")
    .queue("enqueue", "<task-notification>done</task-notification>").queue("enqueue", "joined").queue("remove")
    .queue("remove").reply("a")
    .queue("enqueue", "withdrawn").queue("popAll", "withdrawn")
    .queue("enqueue", "next turn").reply("b").queue("dequeue").prompt("next turn")
    .queue("enqueue", "recorded").queue("remove");
  await box.ok(["xl"]);
  s.raw(s.record({ attachment: { type: "queued_command", prompt: "recorded" }, type: "attachment" })).reply("c")
    .queue("enqueue", "lost at exit").prompt("resumed");
  assertEquals(await prompts(box, s), [
    "begin",
    "joined",
    "undone: withdrawn",
    "next turn",
    "recorded",
    "undone: lost at exit",
    "resumed",
  ]);
});

test("what an editor, a host or a hook adds is no part of a prompt, also in the hook", async (box) => {
  const opened = "<ide_opened_file>The user opened the file /a.ts in the IDE.</ide_opened_file>";
  const quoting = "why does <system-reminder>x</system-reminder> show in <context>this</context>";
  const s = session(box).prompt(`${opened}\n<ide_selection>lines</ide_selection>centre it`)
    .prompt(
      "<system_instruction>You work in a host.</system_instruction>\n\nfix it\n<system-reminder>r</system-reminder>",
    )
    .user([{ type: "text", text: "explain" }, { type: "text", text: '\n<context ref="file:///a">\ncode\n</context>' }])
    .user([{ type: "text", text: opened }]).user("Stop hook feedback:\n- go on")
    .user("<session-start-hook>notes</session-start-hook>").prompt(quoting);
  assertEquals(await prompts(box, s), ["centre it", "fix it", "explain", quoting]);

  await box.hook(session(box).payload("UserPromptSubmit", { prompt: `${opened} from the hook` }));
  assertEquals(box.rows().map(({ summary }) => summary), ["from the hook"]);
});

test("plans are replies, and a session that carries one out is titled by it", async (box) => {
  const planned = session(box).prompt("think")
    .tool("ExitPlanMode", { plan: "Shard with Citus." }, ok("approved"), { plan: "Shard with Vitess." })
    .tool("exit_plan_mode", { plan: "Use Spanner." }, ok("approved"), { plan: "Use Spanner." });
  const advice =
    "\n\nIf you need specific details from before exiting plan mode, read the full transcript at: /a.jsonl";
  session(box, { time: Date.now() - 60_000 })
    .user(`Implement the following plan:\n\n# Plan\n\n## Context\n\nMove the invoices${advice}`);
  assertEquals((await steps(box, planned)).slice(1).map(({ text }) => text), [
    "Shard with Citus.",
    "Shard with Vitess.",
    "Use Spanner.",
  ]);
  assertEquals(await listed(box, "title"), [["think"], ["Move the invoices"]]);
  assertEquals(await found(box, "specific details"), []);
});

test("an older title finds its session from another file, unless it is an error", async (box) => {
  box.env.XMARKS_AUTOSUMMARY = "llm";
  const titled = session(box).prompt("hi").reply("Hello.");
  const other = session(box, { time: Date.now() - 60_000 }).prompt("other work").reply("Done.");
  await box.ok(["xl"]);
  other.raw({ type: "summary", summary: "Heron page repair", leafUuid: titled.leaf })
    .raw({ type: "summary", summary: "API Error: 401", leafUuid: other.leaf });
  assertEquals(await listed(box, "title"), [["Heron page repair"], ["other work"]]);
});

test("a rewind undoes turns, also through a built-in command, and they stay searchable", async (box) => {
  const s = session(box).prompt("one").reply("a");
  const fork = s.leaf;
  s.prompt("two").bash("make").prompt("three").reply("b");
  await box.ok(["xl"]);
  s.leaf = fork;
  s.raw(s.record({ attachment: { type: "hook_success" }, type: "attachment" })).builtIn("model", "opus").prompt("four");
  assertEquals(await prompts(box, s), ["one", "undone: two", "undone: three", "four"]);
  assertEquals(await found(box, "three"), [s.id]);
});

test("parallel calls, repeated records, a broken chain and a second terminal undo nothing", async (box) => {
  const s = session(box).prompt("one").assistant({ type: "tool_use", id: "a", name: "Read", input: {} });
  const firstCall = s.leaf;
  s.bash("ls").user([{ tool_use_id: "a", type: "tool_result", content: "x" }], { parentUuid: firstCall }).reply("a");
  const shared = s.leaf;
  s.prompt("two").reply("b");
  box.append(s.path, box.read(s.path));
  const firstTerminal = s.leaf;
  s.leaf = shared;
  s.prompt("elsewhere").reply("c").leaf = firstTerminal;
  s.prompt("three").reply("d").leaf = null;
  assertEquals(await prompts(box, s.prompt("four")), ["one", "two", "elsewhere", "three", "four"]);
});

test("a person behind the SDK is listed, and one-shot runs and observers are not", async (box) => {
  const hosted = (dir: string, entrypoint: string, ...texts: string[]) => {
    const s = Object.assign(session(box, { dir, headless: true }), { fields: { entrypoint } });
    for (const text of texts) s.prompt(text).reply("Done.");
    return s;
  };
  hosted("shop", "sdk-ts", "in Zed", "more");
  hosted("shop/.claude/worktrees/a", "sdk-py", "in a worktree", "more");
  hosted("shop", "sdk-ts", "answered").tool("AskUserQuestion", {}, ok("answered"), { answers: { q: "yes" } });
  hosted("shop", "sdk-ts", "one shot");
  hosted("shop", "sdk-cli", "a loop of -p", "more");
  hosted(".memory-tool/observer", "sdk-ts", "watching", "more");
  hosted("shop", "sdk-ts", "watching", "<observed_from_primary_session>x</observed_from_primary_session>");
  assertEquals((await box.json(["xl"])).map(({ title }) => title).sort(), ["answered", "in Zed", "in a worktree"]);
});

test("every shell tool counts, with its exit code, and a refused call never ran", async (box) => {
  const s = session(box).prompt("go")
    .tool("PowerShell", { command: "Get-Item x" }, error("Exit code 1\nno"), "")
    .tool("mcp__acp__Bash", { command: "zed" }, ok("Exited with code 4.Final output:\n\nno"), [])
    .tool("mcp__acp__Bash", { command: "slow" }, ok("Timed out. New output:\n\nwait"), [])
    .tool("Bash", { command: "early" }, error("no\nExit code 2"), "")
    .tool("Bash", { command: "codeless" }, error("ls: no such file"), "")
    .tool("Bash", { command: "stopped" }, error("Exit code 137\n[Request interrupted by user for tool use]"), "");
  for (
    const refusal of [
      "Permission for this action was denied.",
      "PreToolUse:Bash hook error: no",
      "Bash operation blocked by hook:\n- no",
    ]
  ) {
    s.tool("Bash", { command: "refused" }, error(refusal), "");
  }
  s.fields = { version: "2.1.80" };
  s.tool("Bash", { command: "refused" }, error("Our policy forbids that."), "");
  assertEquals((await steps(box, s)).slice(1).map(({ text, exit_code, status }) => [text, exit_code, status]), [
    ["Get-Item x", 1, "failed"],
    ["zed", 4, "failed"],
    ["slow", null, "killed"],
    ["early", 2, "failed"],
    ["codeless", null, "failed"],
    ["stopped", 137, "killed"],
  ]);
});

test("the hook records Monitor as a job, and PowerShell's commands", async (box) => {
  const s = session(box).prompt("go");
  const use = (tool_name: string, command: string, more: object) => ({ tool_name, tool_input: { command }, ...more });
  await box.hook(s.payload("PostToolUse", use("Monitor", "tail -f log", { tool_response: { taskId: "b1" } })));
  await box.hook(s.payload("PostToolUseFailure", use("PowerShell", "Get-Item x", { error: "Exit code 1\nno" })));
  assertEquals(await commands(box, "xj", "command"), [["tail -f log"]]);
  assertEquals((await commands(box, "xr", "command", "exit_code")).at(-1), ["Get-Item x", 1]);
});

test("a job ends when it is stopped, or when the agent learns of its end", async (box) => {
  const s = session(box).prompt("serve");
  for (const job of ["a", "b", "c", "d", "e"]) s.bash(`job ${job}`, { job });
  await box.ok(["xj"]);
  s.tool("Monitor", { command: "job f" }, ok("Monitor started"), { taskId: "f" })
    .tool("KillShell", { shell_id: "a" }, ok("Successfully killed shell"), {})
    .tool("BashOutput", { bash_id: "b" }, ok("<status>running</status>\n\n<stdout>\nfirst\n</stdout>"), {})
    .tool(
      "BashOutput",
      { bash_id: "b" },
      ok("<status>failed</status><exit_code>3</exit_code><stdout>\nsecond\n</stdout>"),
      {},
    )
    .tool(
      "TaskOutput",
      { task_id: "c" },
      ok("<retrieval_status>success</retrieval_status><status>completed</status><exit_code>0</exit_code>"),
      {},
    )
    .tool("TaskStop", { task_id: "d" }, error("<tool_use_error>not running</tool_use_error>"), "")
    .user(
      "<bash-notification><shell-id>d</shell-id><status>failed</status><summary>failed with exit code 5.</summary></bash-notification>",
    )
    .user(
      "<task-notification><task-id>c</task-id><task-id>e</task-id><task-id>f</task-id><status>stopped</status></task-notification>",
    );
  assertEquals(await commands(box, "xj", "status", "exit_code"), [
    ["killed", null],
    ["failed", 3],
    ["completed", 0],
    ["failed", 5],
    ["killed", null],
    ["killed", null],
  ]);
  assert(/first\n\s*.*second/.test(await box.ok(["xmarks", "show", s.id, "--output"])));
  assertEquals(await prompts(box, s), ["serve"]);
});

test("outputs come without the client's remarks, and a large one from its file", async (box) => {
  const s = session(box).prompt("go");
  box.write(s.path.replace(".jsonl", "/tool-results/big.txt"), "start\nthe very end\n");
  const moved = (path: string) =>
    ok(
      `<persisted-output>\nOutput too large (1MB). Full output saved to: ${path}\n\nPreview (first 2KB):\nstart\n</persisted-output>`,
    );
  s.tool("Bash", { command: "big" }, moved("/another/home/tool-results/big.txt"), { stdout: "start" })
    .tool("Bash", { command: "outside" }, moved(box.write("private.txt", "not an output")), undefined)
    .tool("Bash", { command: "true" }, ok("(Bash completed with no output)"), { stdout: "" })
    .tool("Bash", { command: "cd /" }, ok("hi"), { stdout: "hi", stderr: "\nShell cwd was reset to /a" })
    .bash("false", { exit: 1, output: "bad\n\n<system-reminder>\nmind\n</system-reminder>" })
    .user("<bash-input>echo</bash-input>").user(
      "<bash-stdout>&lt;a&gt; &amp; b</bash-stdout><bash-stderr>c</bash-stderr>",
    );
  const printed = (await steps(box, s, "--output")).slice(1).map((step) => step.output || "");
  assertEquals(printed, ["start\nthe very end", "start", "", "hi", "bad", "<a> & b\nc"]);
  assertEquals(await found(box, "--in", "output", "the very end"), [s.id]);
});

test("a diff comes from an edit's result, or else from what was asked", async (box) => {
  const structuredPatch = [{ oldStart: 7, oldLines: 1, newStart: 7, newLines: 1, lines: ["-a", "+b"] }];
  const edits = [{ old_string: "c", new_string: "d" }, { old_string: "e", new_string: "f" }];
  const s = session(box).prompt("go")
    .tool("Edit", { file_path: "/a", old_string: "a", new_string: "x" }, ok("updated"), { structuredPatch })
    .tool("Write", { file_path: "/b", content: "new\n" }, ok("created"), { type: "create", content: "new\n" })
    .tool("MultiEdit", { file_path: "/c", edits }, ok("updated"), undefined)
    .tool("Edit", { file_path: "/d", old_string: "a", new_string: "b" }, error(REFUSED), "");
  assertEquals((await steps(box, s, "--diff")).slice(1).map(({ diff }) => diff), [
    "@@ -7,1 +7,1 @@\n-a\n+b",
    "@@ -0,0 +1,1 @@\n+new",
    "@@\n-c\n+d\n@@\n-e\n+f",
  ]);
});

test("a renamed project keeps its sessions, and a visit elsewhere does not move one", async (box) => {
  const [gone, other] = [box.path("gone"), box.mkdir("other")];
  const moved = session(box, { dir: "store" }).user("folder renamed too", { cwd: other }).prompt("more");
  session(box, { dir: "gone", time: moved.time }).prompt("resumed in the new place").user("more", { cwd: other });
  box.remove(gone);
  session(box, { dir: "home", time: moved.time + 9000 }).prompt("visiting").user("more", { cwd: other });
  assertEquals(await listed(box, "dir"), [[box.path("store")], [other], [box.path("home")]]);
});

test("stray copies are their session: searched, kept and restored, but never resumed", async (box) => {
  box.fake("claude", 'echo "ran $*"');
  const s = session(box).prompt("shared");
  const stem = s.path.replace(/\.jsonl$/, "");
  const strays = [
    ".orphaned-17-a1.jsonl",
    ".jsonl.superseded-17",
    " (conflicted copy).jsonl",
    ".sync-conflict-1-A.jsonl",
  ]
    .map((ending) => box.write(stem + ending, box.read(s.path)));
  s.prompt("on the desktop");
  box.append(strays[1], `${JSON.stringify(s.record({ type: "user", message: { content: "on the laptop" } }))}\n`);
  assertEquals(await listed(box, "session_id", "prompts"), [[s.id, 3]]);

  const [own, set] = [box.read(s.path), box.read(strays[1])];
  box.remove(s.path);
  assertStringIncludes((await box.run(["xg", s.id])).stderr, "only a stray copy");
  box.write(s.path, own);
  await box.ok(["xs", s.id]);
  for (const path of [s.path, ...strays]) box.remove(path);
  assertEquals(await found(box, "on the laptop"), [s.id]);
  assertStringIncludes((await box.run(["xg", s.id])).stdout, `ran --resume ${s.id}`);
  assertEquals([box.read(s.path), box.read(strays[1])], [own, set]);
});

test("sessions in the home that some 1.0 releases used are listed, and resume with it", async (box) => {
  box.fake("claude", 'echo "$CLAUDE_CONFIG_DIR"');
  const s = session(box, { home: ".config/claude" }).prompt("from last summer");
  assertEquals(await listed(box, "title"), [["from last summer"]]);
  assertStringIncludes((await box.run(["xg", s.id])).stdout, box.path(".config/claude"));
});

test("what releases 1.0.128 and 2.1.80 wrote is read", async (box) => {
  box.copyFixture("claude-older/projects", ".claude/projects");
  const [first, second] = ["7f90e4", "466a9c"].map((id) => ({ id }));
  assertEquals((await prompts(box, second)).slice(2, -1), [
    "p-refuse",
    "call it pelican",
    "p-slow",
    "queued words",
    "undone: to be undone",
  ]);
  for (const [release, exitCode] of [[first, null], [second, 2]] as const) {
    const runs = (await steps(box, release)).filter(({ kind }) => kind === "command");
    assertEquals(runs.slice(0, 3).map(({ status, exit_code }) => [status, exit_code]), [
      ["failed", exitCode],
      ["killed", null],
      ["failed", 2],
    ]);
    assertEquals(runs.filter(({ text }) => text === "touch a"), []);
  }
});
