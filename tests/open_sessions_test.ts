import { assert, assertEquals, assertMatch, assertNotMatch, assertStringIncludes } from "@std/assert";
import { type Sandbox, test, waitFor } from "./support/sandbox.ts";
import { ClaudeSession, CodexSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";

const TOKEN = `ghp_${"a1B2c3D4e".repeat(4)}`;
const MINUTE = 60_000;

function sleeper(box: Sandbox) {
  const { child, result } = box.spawn(["sleep", "600"]);
  const end = () => box.run(["sh", "-c", `kill ${child.pid}`]).then(() => result);
  let ended: unknown;
  box.cleanups.push(() => ended ??= end());
  return { pid: child.pid, end: () => ended ??= end() };
}

/** Writes the file that a running Claude Code keeps. */
function setState(session: ClaudeSession, pid: number, status: string, minutes = 0, fields = {}) {
  const waitingFor = status === "waiting" ? "permission prompt" : undefined;
  const statusUpdatedAt = Date.now() - minutes * MINUTE;
  const record = { pid, sessionId: session.id, cwd: session.dir, status, waitingFor, statusUpdatedAt, ...fields };
  session.box.write(`${session.options.home ?? ".claude"}/sessions/${pid}.json`, JSON.stringify(record));
  return session;
}

function opened(box: Sandbox, prompt: string, status: string, minutes = 0, fields = {}) {
  return setState(new ClaudeSession(box, {}).prompt(prompt), sleeper(box).pid, status, minutes, fields);
}

function asks(session: ClaudeSession, name: string, input: object) {
  const message = { id: "msg_last", role: "assistant", content: [{ type: "tool_use", id: "toolu_last", name, input }] };
  return session.raw(session.record({ type: "assistant", message }));
}

async function inTmux(box: Sandbox, prompt: string, status: string, minutes = 0) {
  const server = await Terminal.open(box, ["sleep", "600"]);
  const pid = Number((await server.tmux("display", "-p", "#{pane_pid}")).stdout);
  await server.tmux("new-window", "sh");
  return { server, session: setState(new ClaudeSession(box, {}).prompt(prompt), pid, status, minutes) };
}

const activePane = async (server: Terminal) => (await server.tmux("display", "-p", "#{pane_id}")).stdout.trim();

test("open sessions are listed and counted, the longest wait first", async (box) => {
  assertEquals(await box.ok(["xmarks", "status"]), "");
  new ClaudeSession(box, {}).prompt("closed");
  assertEquals((await box.run(["xl", "--open"])).stderr, "xl: no session is open\n");
  opened(box, "resting", "idle", 90);
  opened(box, "working", "busy", 2);
  asks(opened(box, "recent", "waiting", 1, { waitingFor: "input needed" }), "AskUserQuestion", {
    questions: [{ question: "Which one?" }],
  });
  asks(opened(box, "patient", "waiting", 7), "Bash", { command: "make deploy" });
  opened(box, "novel", "dreaming");
  setState(new ClaudeSession(box, { headless: true }).prompt("scripted"), sleeper(box).pid, "busy", 0, {
    entrypoint: "sdk-cli",
  });

  const rows = await box.json(["xl", "--open"]);
  assertEquals(rows.map((row) => [row.title, row.state, row.waiting_for, row.pending]), [
    ["patient", "waiting", "permission prompt", "make deploy"],
    ["recent", "waiting", "input needed", "Which one?"],
    ["working", "busy", null, null],
    ["resting", "idle", null, null],
    ["novel", null, null, null],
  ]);
  assertMatch(await box.ok(["xl", "--open"]), /waiting +7m +project +patient +permission prompt: make deploy\n/);
  assertEquals((await box.json(["xl", "--open", "rest"])).length, 1);
  assertEquals((await box.json(["xl", "--open", "--headless"])).length, 6);
  const closed = (await box.json(["xl", "closed"]))[0];
  assertEquals([closed.live, closed.state, closed.waiting_for, closed.state_since], [false, null, null, null]);

  box.remove(".cache");
  assertEquals(await box.ok(["xmarks", "status"]), "2 waiting, 1 busy\n");
  assertEquals(JSON.parse(await box.ok(["xmarks", "status", "--json"])), { waiting: 2, busy: 1, idle: 1 });
  assert(!box.exists(".cache"), "status opened the index");

  const narrow = await Terminal.open(box, ["xl", "--open"], { columns: 80, rows: 24 });
  await narrow.shows(/recent\n +input needed: Which one\?\n/);
});

test("a session that was killed, or whose number is another process's or machine's, is not open", async (box) => {
  const killed = sleeper(box);
  setState(new ClaudeSession(box, {}).prompt("killed"), killed.pid, "waiting");
  await killed.end();
  opened(box, "reused", "waiting", 0, { procStart: "1" });
  opened(box, "elsewhere", "waiting", 0, { pidDomain: "linux:0123456789abcdef0123456789abcdef:pid:[4026531836]" });
  box.write(".claude/sessions/7.json", '{"pid":');
  assertEquals(await box.json(["xl", "--open"]), []);
  assertEquals(await box.ok(["xmarks", "status"]), "");
  assertEquals((await box.run(["xg", "--waiting"])).stderr, "xg: no session is waiting\n");
});

test("what is pending is masked, filtered and harmless, and a deleted session stays hidden", async (box) => {
  const session = asks(opened(box, "one", "waiting", 2), "Bash", { command: `push ${TOKEN} \x1b[2J\nnow` });
  asks(opened(box, "two", "waiting", 1), "Bash", { command: "vault read private" });
  box.write(".config/xmarks/config.jsonc", '{"history": {"filter": "^vault"}}');
  for (const flags of [[], ["-l"], ["--json"]]) {
    const text = await box.ok(["xl", "--open", ...flags]);
    assertStringIncludes(text, "push [redacted]");
    for (const hidden of [TOKEN, "\x1b", "vault"]) assert(!text.includes(hidden), text);
  }
  await box.run(["xd", session.hash], { stdin: "y\n" });
  assertEquals((await box.json(["xl", "--open"])).map(({ title }) => title), ["two"]);
  assertEquals(await box.ok(["xmarks", "status"]), "1 waiting\n");
});

test("a subagent's command is shown as pending", async (box) => {
  const session = asks(opened(box, "delegate", "waiting"), "Agent", { prompt: "clean up" });
  const subagent = new ClaudeSession(box, { id: session.id });
  subagent.path = session.path.replace(/\.jsonl$/, "/subagents/agent-a1.jsonl");
  asks(subagent, "Bash", { command: "rm -r build" });
  assertEquals((await box.json(["xl", "--open"]))[0].pending, "rm -r build");
});

test("a hook's note is private and masked, and goes with the session", async (box) => {
  const notes = () => Array.from(Deno.readDirSync(box.path(".xmarks/open")), ({ name }) => `.xmarks/open/${name}`);
  const [ended, deleted] = [new CodexSession(box, {}).prompt("one"), new CodexSession(box, {}).prompt("two")];
  for (const session of [ended, deleted]) {
    await box.hook(session.payload("UserPromptSubmit", { prompt: "go" }), { agent: "codex" });
    const request = session.payload("PermissionRequest", {
      tool_name: "Bash",
      tool_input: { command: `push ${TOKEN}` },
    });
    assertEquals(await box.hook(request, { agent: "codex" }), "", "an answer would decide for the user");
  }
  assertEquals(notes().map((note) => Deno.statSync(box.path(note)).mode! & 0o777), [0o600, 0o600]);
  for (const note of notes()) assertStringIncludes(box.read(note), "push [redacted]");
  assertEquals(await box.json(["xl", "--open"]), [], "Codex holds no lock");

  await box.hook(ended.payload("SessionEnd"), { agent: "codex" });
  await box.run(["xd", deleted.id], { stdin: "y\n" });
  assertEquals(notes(), []);
});

test("outside tmux, xg names the process and asks before it starts a second copy", async (box) => {
  box.fake("claude", 'echo "claude $*"');
  const { pid } = sleeper(box);
  const session = setState(new ClaudeSession(box, {}).prompt("one"), pid, "busy");
  const refused = await box.run(["xg", session.hash]);
  assertEquals([refused.code, refused.stdout], [1, ""]);
  assertMatch(refused.stderr, new RegExp(`is open .*process ${pid}; it is busy\nStart a second copy`));
  assertEquals((await box.run(["xg", session.hash], { stdin: "y\n" })).stdout, `claude --resume ${session.id}\n`);
  assertStringIncludes(await box.ok(["xg", "--print", session.hash]), `claude --resume ${session.id}`);
});

test("xg - resumes the latest session that is closed and not scripted", async (box) => {
  box.fake("claude", 'echo "claude $*"');
  assertEquals((await box.run(["xg", "-"])).code, 1);
  new ClaudeSession(box, { time: Date.now() - 200 * MINUTE }).prompt("older");
  const latest = new ClaudeSession(box, { time: Date.now() - 100 * MINUTE }).prompt("latest");
  new ClaudeSession(box, { headless: true }).prompt("scripted");
  opened(box, "open", "idle");
  assertEquals(await box.ok(["xg", "-"]), `claude --resume ${latest.id}\n`);
});

test("the manual's status bar and key work, and xg reaches a pane on another server and comes back", async (box) => {
  const here = await inTmux(box, "here", "waiting", 5);
  const there = await inTmux(box, "there", "waiting", 1);
  const manual = Deno.readTextFileSync(new URL("../docs/open-sessions.md", import.meta.url));
  await here.server.tmux("set", "-g", "status", "on");
  await here.server.tmux("source-file", box.write("tmux.conf", /```tmux\n([^`]*)/.exec(manual)![1]));
  const screen = await Terminal.open(box, ["TMUX=", "tmux", "-S", here.server.socket, "attach"]);
  await screen.shows("2 waiting");

  await screen.press("C-b", "W");
  await waitFor("the key to switch panes", async () => await activePane(here.server) === "%0");
  assertEquals(await activePane(there.server), "%1");
  // Its last step selects the pane once more, which would undo what follows.
  const jobs = async () => (await here.server.tmux("show-messages", "-J")).stdout;
  await waitFor("the key's command to end", async () => !(await jobs()).includes("--waiting"));

  await here.server.tmux("select-window", "-t", "%1");
  await screen.enter(`xg ${there.session.hash}`);
  await waitFor("a client", async () => (await there.server.tmux("list-clients")).stdout !== "");
  assertEquals([await activePane(here.server), await activePane(there.server)], ["%1", "%0"]);
  await there.server.tmux("detach-client");
  await screen.shows("2 waiting");

  box.remove(".claude/sessions");
  await waitFor("the client to return", async () => (await here.server.tmux("list-clients")).stdout !== "");
  await screen.press("C-b", "W");
  await screen.shows("no session is waiting");
});

test("from a plain terminal, xg attaches to the session's tmux server", async (box) => {
  const { server, session } = await inTmux(box, "one", "idle");
  assertMatch((await box.run(["xg", session.hash])).stderr, /in tmux pane 0:0\.0.*\nto see it: .*tmux -S .* attach/);
  await Terminal.open(box, ["-u", "TMUX", "xg", session.hash]);
  await waitFor("a client", async () => (await server.tmux("list-clients")).stdout !== "");
  assertEquals(await activePane(server), "%0");
});

test("xl --open --watch follows the states, and rings when a session starts to wait", async (box) => {
  const { pid } = sleeper(box);
  opened(box, "already", "waiting", 9);
  const session = setState(new ClaudeSession(box, {}).prompt("one"), pid, "busy");
  const terminal = await Terminal.open(box, ["xl", "--open", "--watch"], { columns: 80, rows: 24 });
  const hasRung = async () => (await terminal.tmux("display", "-p", "#{window_bell_flag}")).stdout === "1\n";
  await terminal.shows(/busy .* one/);
  assert(!await hasRung());
  setState(session, pid, "waiting");
  assertNotMatch(await terminal.shows(/waiting .* one/), /busy/);
  await waitFor("the bell", hasRung);
});

test("xg --interrupted asks, and then opens a window for each session", async (box) => {
  box.fake("claude", 'echo "$PWD $*" >>"$HOME/resumed"');
  const sessions = ["it's #{a};", "plain", "gone"].map((dir) => new ClaudeSession(box, { dir }).prompt(dir));
  const ancient = new ClaudeSession(box, { time: Date.now() - 20 * 24 * 60 * MINUTE }).prompt("ancient");
  for (const session of [...sessions, ancient]) await box.hook(session.payload("UserPromptSubmit", { prompt: "go" }));
  new ClaudeSession(box, {}).prompt("ended as planned");
  box.remove("gone");
  const expected = sessions.slice(0, 2).map(({ dir, id }) => `${dir} --resume ${id}`).sort();
  assertEquals((await box.run(["xg", "--interrupted", "--print"])).stdout.trim().split("\n").length, 2);

  const env = { TMUX_TMPDIR: box.mkdir("sockets") };
  box.cleanups.push(() => box.run(["tmux", "kill-server"], { env }));
  const declined = await box.run(["xg", "--interrupted"], { env });
  assertMatch(declined.stderr, /leaving out 1 much older session[^]*Reopen 3 sessions/);
  assertEquals((await box.run(["tmux", "has-session"], { env })).code, 1);

  assertMatch((await box.run(["xg", "--interrupted"], { env, stdin: "y\n" })).stderr, /is gone[^]*opened 2 windows/);
  await waitFor("both to resume", () => box.exists("resumed") && box.read("resumed").trim().split("\n").length === 2);
  assertEquals(box.read("resumed").trim().split("\n").sort(), expected);
  assertEquals((await box.run(["tmux", "list-windows"], { env })).stdout.trim().split("\n").length, 2);
});

test("xl says so when nothing matches", async (box) => {
  new ClaudeSession(box, {}).prompt("one");
  const { code, stdout, stderr } = await box.run(["xl", "zebra"]);
  assertEquals([code, stdout, stderr], [0, "", 'xl: no session matches "zebra"; xf searches what was said\n']);
});
