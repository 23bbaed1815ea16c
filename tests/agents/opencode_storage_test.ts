import { assert, assertEquals, assertMatch } from "@std/assert";
import { exchange, request } from "../support/mcp.ts";
import { type Sandbox, test } from "../support/sandbox.ts";
import { fromIndex, HOME, insert, newSession, SAMPLE_IDS, sampleDatabase, shown } from "./opencode_support.ts";
import { commands, found, listed } from "./support.ts";

const IN_FILES = "ses_d1eaf2441ffeb0BxoldCErcvQU";
const said = (text: string) => ({ role: "user", parts: [{ type: "text", text }] });

function fakeOpencode(box: Sandbox, version: string) {
  box.fake("opencode", `[ "$1" != --version ] || exec echo '${version}'; echo "$*"`);
}

test("after an upgrade to opencode 2, each session is listed once and as it is now", async (box) => {
  const database = sampleDatabase(box, [1, 2]);
  database.exec("DELETE FROM session; DELETE FROM session_v2");
  const old = (id: string, time_updated: number) => newSession(database, 1, id, { time_updated });
  old("ses_copied", 10)({ role: "user", parts: [{ type: "text", text: "one" }, { type: "text", text: "two" }] });
  old("ses_deleted", 10)(said("deleted in version 2"));
  const keys = () => fromIndex(box, "SELECT fingerprint FROM prompts WHERE searched LIKE 'one%'");
  const before = await keys();
  const { id, time_created } = database.prepare("SELECT * FROM message WHERE session_id = 'ses_copied'").get()!;
  const add = newSession(database, 2, "ses_copied");
  const data = { text: "one\n\ntwo", time: { created: time_created } };
  insert(database, "session_message", { id, session_id: "ses_copied", type: "user", seq: 0, data });
  add({ type: "user", text: "three" });
  assertEquals(await listed(box, "session_id", "prompts"), [["ses_deleted", 1], ["ses_copied", 2]]);

  insert(database, "kv", { key: "migration.v1-v2", value: { phase: "completed" }, time_updated: 20 });
  old("ses_later", 30)(said("made by version 1 afterwards"));
  assertEquals(await listed(box, "session_id", "prompts"), [["ses_copied", 2], ["ses_later", 1]]);
  assertEquals(await keys(), before);
});

test("opencode 2's credentials and share links are neither kept nor exported", async (box) => {
  const database = sampleDatabase(box, [2]);
  database.exec(`CREATE TABLE credential (value); INSERT INTO credential VALUES ('canary');
    INSERT INTO kv (key, value) VALUES ('login', 'canary');
    UPDATE session_v2 SET share_url = 'canary', metadata = '{"plugin":"canary"}'`);
  await box.ok(["xs", SAMPLE_IDS[2]]);
  box.remove(HOME);
  assertEquals((await shown(box, SAMPLE_IDS[2], "command", "output"))[0], ["boom"]);
  // A pack is one line, and then its content as gzip.
  for (const pack of ["cat .xmarks/archive/*.kept", `xmarks export --exact ${SAMPLE_IDS[2]}`]) {
    const { stdout } = await box.run(["sh", "-c", `${pack} | tail -n +2 | gzip -dc`]);
    assertEquals([stdout.includes("use duckdb"), stdout.includes("canary")], [true, false]);
  }

  fakeOpencode(box, "1.19.5");
  assertMatch((await box.run(["xg", SAMPLE_IDS[2]])).stderr, /from opencode 2, and the opencode on PATH is older/);
});

test("inside opencode 2, xs stars the session that it runs in", async (box) => {
  sampleDatabase(box, [2]);
  await box.ok(["xs", "why"], { cwd: "shop", env: { OPENCODE: "1", OPENCODE_SESSION_ID: SAMPLE_IDS[2] } });
  assertEquals(await listed(box, "note"), [["why"], [null]]);
});

test("opencode 2 resumes from another channel's database without its background service", async (box) => {
  sampleDatabase(box, [2], "opencode-local.db");
  fakeOpencode(box, "opencode v2.2.5");
  assertEquals(await box.ok(["xg", SAMPLE_IDS[2]]), `--session ${SAMPLE_IDS[2]} --standalone\n`);
});

test("a preview's database and a conflict copy hold the same opencode sessions, not others", async (box) => {
  sampleDatabase(box, [2], "opencode-next.db").exec("ALTER TABLE session_v2 RENAME TO session");
  const sessions = await listed(box, "session_id", "prompts");
  assertEquals(sessions[0], [SAMPLE_IDS[2], 8]);
  sampleDatabase(box, [2]);
  sampleDatabase(box, [2], "opencode.sync-conflict-20270101-ABC.db");
  assertEquals(await listed(box, "session_id", "prompts"), sessions);
  assertEquals((await listed(box, "transcript"))[0], [box.path(`${HOME}/opencode.db#${SAMPLE_IDS[2]}`)]);
});

test("opencode's JSON files are read, followed and kept, until a database has the session", async (box) => {
  box.copyFixture("opencode/storage", `${HOME}/storage`);
  assertEquals(await listed(box, "session_id", "dir", "title", "headless"), [[
    IN_FILES,
    "/home/dev/shop",
    "run it",
    true,
  ]]);
  assertEquals(await shown(box, IN_FILES, "command", "exit_code", "output"), [[3, "boom"]]);

  const message = JSON.stringify({ id: "msg_z", role: "user", time: { created: 1799076600000 } });
  for (const name of ["msg_z", "msg_z (conflicted copy)"]) {
    box.write(`${HOME}/storage/message/${IN_FILES}/${name}.json`, message);
  }
  await listed(box);
  box.write(`${HOME}/storage/part/msg_z/prt_z.json`, '{"id":"prt_z","type":"text","text":"one more"}');
  assertEquals(await listed(box, "prompts", "headless"), [[2, false]]);
  await box.ok(["xs", IN_FILES]);
  assert((await listed(box, "kept"))[0][0]);

  newSession(sampleDatabase(box, [1]), 1, IN_FILES)(said("only this is left"));
  assertEquals([await found(box, "one more"), await found(box, "only this")], [[], [IN_FILES]]);
});

test("opencode's first layout is read, with the messages of release 0.1 and their subagents", async (box) => {
  const write = (path: string, record: object) =>
    box.write(`${HOME}/project/work-shop/storage/session/${path}.json`, JSON.stringify(record));
  const time = (seconds: number) => ({ created: 1750000000000 + seconds * 1000 });
  const invoked = (toolName: string, args: object) => ({
    type: "tool-invocation",
    toolInvocation: { state: "result", toolCallId: toolName, toolName, args, result: "<stdout>\n</stdout>" },
  });
  write("info/ses_parent", { id: "ses_parent", title: "Old times", time: time(0) });
  write("message/ses_parent/msg_1", { id: "msg_1", ...said("test it"), metadata: { time: time(1) } });
  write("message/ses_parent/msg_2", {
    id: "msg_2",
    role: "assistant",
    parts: [invoked("bash", { command: "make test" }), invoked("task", {})],
    metadata: {
      time: time(2),
      assistant: { modelID: "m", path: { cwd: "/work/shop" }, tokens: { input: 5, output: 2 } },
      tool: { bash: { exit: 2, stdout: "", stderr: "no rule" } },
    },
  });
  write("info/ses_child", { id: "ses_child", parentID: "ses_parent", time: time(3) });
  write("message/ses_child/msg_3", { id: "msg_3", role: "assistant", time: time(4) });
  const state = { status: "completed", input: { command: "ls" }, metadata: { exit: 0 } };
  write("part/ses_child/msg_3/prt_1", { id: "prt_1", type: "tool", tool: "bash", callID: "c", state });
  assertEquals(await listed(box, "session_id", "dir", "summary"), [["ses_parent", "/work/shop", "test it"]]);
  assertEquals(await commands(box, "xr", "command", "exit_code", "by"), [["make test", 2, "agent"], [
    "ls",
    0,
    "subagent",
  ]]);
  assertEquals((await shown(box, "ses_parent", "command", "output"))[0], ["no rule"]);

  // The upgrade to the next layout left these files behind.
  box.write(`${HOME}/storage/session/abc/ses_parent.json`, '{"id":"ses_parent","directory":"/work/store"}');
  box.write(
    `${HOME}/storage/message/ses_parent/msg_1.json`,
    box.read(`${HOME}/project/work-shop/storage/session/message/ses_parent/msg_1.json`),
  );
  assertEquals(await listed(box, "dir", "prompts"), [["/work/store", 1]]);
});

test("a session that was deleted in opencode does not come back from the files of an earlier release", async (box) => {
  const write = (path: string, record: object) => box.write(`${HOME}/${path}.json`, JSON.stringify(record));
  const inFiles = (id: string, file: string, messages: string, created = 1000) => {
    write(`${file}/${id}`, { id, directory: "/work/shop", time: { created } });
    write(`${messages}/${id}/msg_1`, { id: `msg_${id}`, ...said(id), metadata: { time: { created } } });
  };
  const ids = async () => (await listed(box, "session_id")).flat().sort();
  for (const name of ["shop", "notes"]) {
    const folder = `project/work-${name}/storage/session`;
    inFiles(`ses_oldest_${name}`, `${folder}/info`, `${folder}/message`);
  }
  for (const project of ["copied", "skipped"]) {
    write(`storage/project/${project}`, { worktree: "/work/shop", time: { created: 500 } });
    inFiles(`ses_${project}`, `storage/session/${project}`, "storage/message");
  }
  inFiles("ses_afterwards", "storage/session/copied", "storage/message", Date.now() + 60_000);
  assertEquals(await ids(), ["ses_afterwards", "ses_copied", "ses_oldest_notes", "ses_skipped"]);

  const database = sampleDatabase(box, [1]);
  database.exec(`DELETE FROM session; CREATE TABLE project (id, time_created);
    INSERT INTO project VALUES ('copied', 500), ('skipped', 9000)`);
  newSession(database, 1, "ses_copied")(said("in the database"));
  assertEquals(await ids(), ["ses_afterwards", "ses_copied", "ses_oldest_notes", "ses_skipped"]);
  database.exec("DELETE FROM session");
  assertEquals(await ids(), ["ses_afterwards", "ses_oldest_notes", "ses_skipped"]);
});

test("the MCP server stands in for hooks, so a starred session's copy has its later turns", async (box) => {
  const add = newSession(sampleDatabase(box, [2]), 2, "ses_starred");
  add({ type: "user", text: "first words" });
  await box.ok(["xs", "ses_starred"]);
  add({ type: "user", text: "later words" });
  await exchange(box, ["--agent", "opencode"], [request(1, "tools/list")]);
  await box.settled();
  box.remove(HOME);
  assertEquals(await found(box, "later words"), ["ses_starred"]);
});
