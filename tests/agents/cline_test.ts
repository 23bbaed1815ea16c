// deno-lint-ignore-file no-explicit-any
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { DatabaseSync } from "node:sqlite";
import { filesIn, otherMachine } from "../support/archive.ts";
import { parseLines, type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { sync, wayInto } from "../support/sync.ts";
import { commands, found, indexed, listed, resumed, sendPayload, shown, usage } from "./support.ts";

const HOME = ".cline/data";
const [LONG, FORK, UNDO, MOVED] = [
  "1799089544797_6slc4",
  "1799089737804_qc4y4",
  "1799089755239_cb9ux",
  "1799089766902_gvm6e",
];
const [TEAM, SCRIPTED] = ["1799090541213_tmb7t", "1799090537376_ech9v"];

const RAN = "NOT duplicate AND status <> 'refused'";

const fileOf = (id: string, ending = ".messages.json", home = HOME) => `${home}/sessions/${id}/${id}${ending}`;
const read = (box: Sandbox, path: string) => JSON.parse(box.read(path));

function edit(box: Sandbox, path: string, change: (document: any) => unknown) {
  const document = read(box, path);
  change(document);
  box.write(path, `${JSON.stringify(document, null, 2)}\n`);
}

/** Adds messages as Cline does, which also changes the head of the file. */
function goOn(box: Sandbox, id: string, ...messages: object[]) {
  edit(box, fileOf(id), (document) => {
    document.updated_at = new Date().toISOString();
    const ts = document.messages.at(-1).ts + 1000;
    document.messages.push(...messages.map((message) => ({ id: crypto.randomUUID(), ts, ...message })));
  });
}

const prompt = (text: string) => ({
  role: "user",
  content: [{ type: "text", text: `<user_input mode="act">${text}</user_input>` }],
});
const call = (input: unknown) => ({
  role: "assistant",
  content: [{ type: "tool_use", id: "call_0", name: "run_commands", input }],
});
const result = (content: unknown, is_error?: boolean) => ({
  role: "user",
  content: [{ type: "tool_result", tool_use_id: "call_0", content, is_error }],
});

test("Cline's sessions are listed with their own prompts, and what a fork or an undo copied counts once", async (box) => {
  box.copyFixture("cline/home", HOME);
  assertEquals(await listed(box, "session_id", "dir", "branch", "title", "prompts"), [
    [LONG, "/home/dev/shop", "master", "hello there, fix @a.txt please", 20],
    [FORK, "/home/dev/shop", "master", "My own name", 2],
    [UNDO, "/home/dev/shop", "master", "after undo", 1],
    [MOVED, "/home/dev/other", null, "brand new", 4],
  ]);
  assertEquals(await found(box, "in the fork"), [FORK]);
  for (
    const added of [
      "user_input",
      "switched from act mode",
      "approved switching",
      "has answered",
      "mock refuses",
      "hmm thinking",
      "Mock summary",
    ]
  ) {
    assertEquals(await found(box, "--in", "prompts,replies", added), [], added);
  }
  assertEquals(await usage(box), [["m", 44, 44 * 70, 44 * 10, 44 * 30]]);
});

test("Cline's commands, edits, questions and plans are shown as they happened", async (box) => {
  box.copyFixture("cline/home", HOME);
  assertEquals(
    await indexed(box, `SELECT searched, exit_code, status, actor FROM commands WHERE ${RAN} ORDER BY time, id`),
    [
      ["echo hi; env | grep ^CLINE | cut -d= -f1", 0, "completed", "agent"],
      ["ls /nope", 2, "failed", "agent"],
      ["cat <<EOF\nheredoc line\nEOF", 0, "completed", "agent"],
      ["echo 'a b' c", 0, "completed", "agent"],
      ["seq 1 40000", 0, "completed", "agent"],
      ["sleep 40 &", null, "unknown", "agent"],
      ["kill -9 $$", null, "killed", "agent"],
      ["echo stringy", 0, "completed", "agent"],
      ["ls | wc -l", 0, "completed", "subagent"],
      ["echo begun; sleep 14; echo over", 0, "completed", "agent"],
      ["echo begun; sleep 14; echo over", null, "killed", "agent"],
    ],
  );
  assertEquals(await commands(box, "xj", "command"), [["sleep 40 &"]]);
  const steps = await shown(box, "_6slc4");
  assertEquals(steps.filter((step) => /^(edit|question|answer|plan)|ls \/nope|steering/.test(step)), [
    "command | ls /nope | 2 | ls: cannot access '/nope': No such file or directory",
    "edit | /home/dev/shop/b.txt | @@ -0,0 +1,2 @@\n+one\n+two",
    "edit | /home/dev/shop/b.txt | @@\n-two\n+three",
    "edit | /home/dev/shop/b.txt | @@\n+zero",
    "question | Which colour?\n- Red\n- Blue",
    "answer | Red",
    "prompt | steering words",
    "question | Which colour?\n- Red\n- Blue",
    "answer | Green please",
    "plan | Plan: rename the cart module.",
  ]);
});

test("a team's work belongs to its session, and a one-shot run is hidden until a person resumes it", async (box) => {
  for (const home of ["home-team", "home-scripted"]) box.copyFixture(`cline/${home}`, HOME);
  assertEquals((await shown(box, TEAM)).slice(0, 5), [
    "prompt | patch it",
    "edit | /home/dev/shop/c.txt | @@\n-three\n+four",
    "reply | Patched.",
    "prompt | /team with mates",
    "command | ls | wc -l | 0 | 3",
  ]);
  assertEquals(await found(box, "System-delivered"), []);
  assertEquals(await commands(box, "xj", "command"), [["sleep 20 > /tmp/job.log 2>&1 &"]]);
  assertEquals((await shown(box, SCRIPTED)).at(-1), "reply | The count is mended.");
  assertEquals(await listed(box, "prompts", "headless"), [[1, true], [8, false]]);
  goOn(box, SCRIPTED, prompt("and the tax"));
  assertEquals((await listed(box, "prompts", "headless"))[0], [2, false]);
});

test("each of Cline's results goes with the call before it, even if all calls have one id", async (box) => {
  box.copyFixture("cline/home-scripted", HOME);
  const detached = "[Command is still running. Output will continue in /tmp/out.log]\nlistening";
  goOn(
    box,
    SCRIPTED,
    call({ cmd: "lost" }),
    prompt("again"),
    call("git commit -m done"),
    result([{ result: "[main 1a2b3c4] done\n[stderr]\nhint", success: true }]),
    call(["serve", "true && true", "slow"]),
    result([{ result: detached, success: true }, { success: true }, { error: "Command timed out", success: false }]),
    call({ commands: "cut off" }),
    result("Tool execution was interrupted before a result was produced.", true),
  );
  assertEquals(
    (await indexed(box, `SELECT searched, status, background FROM commands WHERE ${RAN} ORDER BY id`)).slice(1),
    [
      ["lost", "unknown", 0],
      ["git commit -m done", "completed", 0],
      ["serve", "unknown", 1],
      ["true && true", "completed", 0],
      ["slow", "killed", 0],
      ["cut off", "unknown", 0],
    ],
  );
  assertEquals(await indexed(box, "SELECT commits FROM commands WHERE commits IS NOT NULL"), [["1a2b3c4"]]);
  assert((await shown(box, SCRIPTED)).includes("command | git commit -m done | 0 | [main 1a2b3c4] done\nhint"));
});

test("a Cline transcript is read when cut short, saved by an editor, or in its early form", async (box) => {
  box.copyFixture("cline/home-team", HOME);
  const text = box.read(fileOf(TEAM));
  const early = read(box, fileOf(TEAM)).messages.slice(0, 4).map(({ role, content }: any) => ({
    role,
    content: content[0].text ?? content,
  }));
  const forms: [string, number][] = [
    [`\ufeff${text.replaceAll("\n", "\r\n")}`, 8],
    [text.slice(0, text.indexOf("go round")), 2],
    [JSON.stringify(early), 1],
  ];
  for (const [form, prompts] of forms) {
    box.write(fileOf(TEAM), form);
    assertEquals(await listed(box, "title", "dir", "prompts"), [["patch it", "/home/dev/shop", prompts]]);
  }
});

test("a conflict copy of a Cline transcript or folder is part of the same session", async (box) => {
  box.copyFixture("cline/home-team", HOME);
  const before = box.read(fileOf(TEAM));
  const copies = [
    fileOf(TEAM, ".messages.sync-conflict-20270104.json"),
    `${HOME}/sessions/${TEAM} 2/${TEAM}.messages.json`,
  ];
  for (const [nth, copy] of copies.entries()) {
    goOn(box, TEAM, prompt(`only in copy ${nth}`));
    box.write(copy, box.read(fileOf(TEAM)));
    box.write(fileOf(TEAM), before);
    assertEquals(await found(box, `only in copy ${nth}`), [TEAM]);
  }
  assertEquals(await listed(box, "session_id", "prompts", "transcript"), [[TEAM, 10, box.path(fileOf(TEAM))]]);
});

test("a rename in Cline shows at once, though the transcript stays as it was", async (box) => {
  box.copyFixture("cline/home-team", HOME);
  const database = new DatabaseSync(`${box.mkdir(`${HOME}/db`)}/sessions.db`);
  database.exec("CREATE TABLE sessions (session_id, prompt, metadata_json, is_subagent)");
  const insert = database.prepare("INSERT INTO sessions VALUES (?, ?, ?, 0)");
  insert.run("damaged", null, "{");
  insert.run(TEAM, read(box, fileOf(TEAM, ".json")).prompt, '{"title": "patch it"}');
  assertEquals(await listed(box, "title"), [["patch it"]]);
  database.prepare("UPDATE sessions SET metadata_json = ? WHERE session_id = ?").run('{"title": "patch"}', TEAM);
  database.close();
  assertEquals(await listed(box, "title"), [["patch"]]);
});

test("xg gives Cline the variables of the session's home, and a manifest that points there", async (box) => {
  const homes = [[HOME, {}, "unset", "unset"], [
    "work/data",
    { CLINE_DIR: box.path("work") },
    box.path("work"),
    "unset",
  ], [
    "state",
    { CLINE_DATA_DIR: box.path("state") },
    "unset",
    box.path("state"),
  ]] as const;
  for (const [home, env, configDir, dataDir] of homes) {
    box.copyFixture("cline/home-team", home);
    await box.ok(["xs", TEAM], { env });
    const words = [TEAM, "--dir", box.home];
    assertEquals(await resumed(box, "cline", "CLINE_DIR", ...words), [box.home, configDir, `--id ${TEAM}`]);
    assertEquals((await resumed(box, "cline", "CLINE_DATA_DIR", ...words))[1], dataDir);
    assertEquals(read(box, fileOf(TEAM, ".json", home)).messages_path, box.path(fileOf(TEAM, undefined, home)));
    for (const path of [home, ".xmarks"]) box.remove(path);
  }
});

test("a Cline session that goes on in two places is followed, and then split, by sync", async (box) => {
  const other = otherMachine(box);
  for (const each of [box, other]) each.fake("cline", "");
  box.copyFixture("cline/home", HOME);
  const exchange = () => sync(box, "there", "--via", wayInto(other));
  await box.ok(["xs", LONG]);
  await exchange();
  await other.run(["xg", LONG, "--dir", other.home]);
  assertEquals(read(other, fileOf(LONG, ".json")).compaction_path, other.path(fileOf(LONG, ".compaction.json")));

  goOn(other, LONG, prompt("said there"));
  await exchange();
  assertStringIncludes(box.read(fileOf(LONG)), "said there");

  goOn(box, LONG, prompt("first branch"));
  goOn(other, LONG, prompt("second branch"));
  await exchange();
  const ids = [...await found(other, "first branch"), ...await found(other, "second branch")];
  assertEquals([ids.length, ids.filter((id) => id === LONG).length], [2, 1]);
  const branch = ids.find((id) => id !== LONG);
  await other.run(["xg", branch, "--dir", other.home]);
  const { session_id, messages_path } = read(other, fileOf(branch, ".json"));
  assertEquals([session_id, messages_path], [branch, other.path(fileOf(branch))]);
});

test("Cline's hooks follow each turn, log each command of a call, and keep one copy", async (box) => {
  box.copyFixture("cline/home-scripted", HOME);
  box.write(".cline/hooks/TaskStart", "mine");
  await box.ok(["xmarks", "setup", "--yes"]);
  const send = (name: string, changes = {}) =>
    sendPayload(box, "cline", name, { sessionContext: { rootSessionId: SCRIPTED }, ...changes });
  const state = () => box.rows().map(({ reason, reopened, prompts }) => [reason, reopened, prompts]);

  await sendPayload(box, "cline", "agent_end");
  await send("agent_end", { parent_agent_id: "lead" });
  assertEquals(state(), [], "neither another home's session nor a subagent's turn counts");
  await send("agent_end");
  await box.ok(["xs", SCRIPTED]);
  await send("agent_start");
  assertEquals(state(), [["exit", true, 1]]);
  goOn(box, SCRIPTED, prompt("and the tax"));
  await send("agent_end", { hookName: "session_shutdown" });
  await box.settled();
  assertEquals(state(), [["abort", undefined, 2]]);
  assertEquals(Object.keys(filesIn(box, ".xmarks/archive")).length, 1);

  const output = [{ error: "x", result: "[Command exited with code 2]", success: false }, { success: true }];
  const tool_result = { id: "c", name: "run_commands", input: { commands: ["make 'it'", "serve &"] }, output };
  const stdin = JSON.stringify({ hookName: "tool_result", sessionContext: { rootSessionId: SCRIPTED }, tool_result });
  assertEquals(await box.ok([box.path(".cline/hooks/PostToolUse.bash")], { stdin }), "");
  const log = `.local/share/agent-history/log/${SCRIPTED}.jsonl`;
  await waitFor("the audit log", () => box.exists(log) && /serve.*\n/.test(box.read(log)));
  assertEquals(parseLines(box.read(log)).map(({ command }) => command), ["make 'it'", "serve &"]);
  assertEquals(await commands(box, "xj", "command"), [["serve &"]]);

  await box.ok(["xmarks", "uninstall", "--yes"]);
  assertEquals(Object.values(filesIn(box, ".cline/hooks")), ["mine"]);
});
