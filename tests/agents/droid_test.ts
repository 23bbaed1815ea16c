import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { otherMachine } from "../support/archive.ts";
import { type Sandbox, test, toLines } from "../support/sandbox.ts";
import { sync, wayInto } from "../support/sync.ts";
import { commands, found, listed, progress, resumed, sendPayload, shown } from "./support.ts";

const PROJECT = ".factory/sessions/-home-dev-shop";
const DIALOGS = "09ffa587-2736-46e4-9ce9-d39d1dc0402d";
const REWOUND = "3fb05680-15b9-4e9a-a5af-8aa17d09bc19";
const EDITS = "f72a6a06-35fb-4c59-b224-c995fe5053a1";
const [MAIN, CHILD, GRANDCHILD] = ["a", "b", "c"].map((char) => `${char.repeat(8)}-0000-4000-8000-000000000000`);

const message = (role: string, content: unknown, more: object = {}) => ({
  type: "message",
  id: crypto.randomUUID(),
  timestamp: "2026-08-02T10:00:00.000Z",
  message: { role, content: typeof content === "string" ? [{ type: "text", text: content }] : content, ...more },
});

function call(name: string, input: object, result: string, more: object = {}) {
  const id = crypto.randomUUID();
  return [
    message("assistant", [{ type: "tool_use", id, name, input }], { modelId: "m" }),
    message("user", [{ type: "tool_result", tool_use_id: id, content: result, ...more }]),
  ];
}

function session(box: Sandbox, id: string, header: object, records: object[], settings: object = {}, folder = PROJECT) {
  box.write(`${folder}/${id}.settings.json`, JSON.stringify(settings));
  const start = { type: "session_start", id, title: "New Session", cwd: "/home/dev/shop", ...header };
  return box.write(`${folder}/${id}.jsonl`, toLines([start, ...records]));
}

test("Droid: a session with every kind of turn", async (box) => {
  box.copyFixture("droid/dialogs", ".factory");
  const steps = await shown(box, DIALOGS);
  assertEquals(steps.filter((step) => /^(?:prompt|answer|correction|question)/.test(step)), [
    "prompt | build the parser",
    "prompt | edit the notes",
    "prompt | remove the cache",
    "prompt | remove the logs",
    "prompt | ask me",
    "question | Which database?\n- SQLite\n- Postgres\n\nWhich port?\n- 80\n- 8080",
    "answer | SQLite\nmy own 9000",
    "prompt | delegate it",
    "prompt | take your time",
    "prompt | also mind the tests",
    "prompt | wait for ever",
    "prompt | Ship this carefully: the release",
    "prompt | /tidy the attic",
    "prompt | what is this picture",
    "prompt | plan the move",
    "prompt | plan the move again",
    "correction | go gently",
  ]);
  assertEquals(steps.filter((step) => step.startsWith("command")), [
    "command | echo compiled | 0 | compiled",
    "command | echo out; echo oops >&2; exit 3 | 3 | out\noops",
    "command | true | 0",
    "command | nosuchprogram | 127 | /bin/bash: line 1: nosuchprogram: command not found",
    "command | seq 1 20000 | 0 | 1\n2\n[... 3169 lines skipped ...]\n20000",
    "command | echo begun; sleep 5 | begun",
    "command | echo serving; sleep 100",
    "command | echo quick | 0",
    "command | ls /nope | 2",
    "command | sleep 3; echo slept | 0 | slept",
    "command | echo waiting; sleep 30",
  ]);
  assertEquals(steps.filter((step) => step.startsWith("edit")).map((step) => step.split(" | ")[2]), [
    "@@\n+one\n+two\n+three",
    "@@ -1,3 +1,3 @@\n one\n-two\n+deux\n three",
  ]);
  assertEquals(await progress(box), [["Fix the typo", "Publish"], true]);
  for (const added of ["SKILL BODY", "HOOK BRIEF", "Mock title"]) assertEquals(await found(box, "--", added), []);
});

test("Droid: forks, and sessions made from a summary or a plan, count only what is their own", async (box) => {
  box.copyFixture("droid/dialogs", ".factory");
  box.append(`${PROJECT}/${REWOUND}.jsonl`, toLines([message("user", "try another way")]));
  assertEquals(await listed(box, "title", "prompts", "branch", "input_tokens", "cache_read_tokens"), [
    ["Parser work", 16, "master", 29400, 12600],
    ["after the summary", 3, "master", 2100, 900],
    ["Move invoices", 1, null, 700, 300],
    ["try another way", 1, "master", null, null],
  ]);
  assertEquals((await commands(box, "xr", "command")).flat().filter((each) => each === "echo compiled").length, 1);
  assertEquals(await found(box, "full transcript"), []);
});

test("Droid: a fork of a session made from a summary has all of its own tokens", async (box) => {
  const copied = [{ type: "compaction_state" }, message("user", "go on"), message("assistant", "Done.")];
  const own = [message("user", "try again"), message("assistant", "Tried.")];
  session(box, MAIN, { parent: GRANDCHILD }, copied, { tokenUsage: { inputTokens: 900 } });
  const header = { parent: MAIN, forkedAtMessageId: (copied[2] as { id: string }).id };
  session(box, CHILD, header, [...copied, ...own], { tokenUsage: { inputTokens: 40 } });
  assertEquals((await listed(box, "summary", "input_tokens")).sort(), [["go on", 900], ["try again", 40]]);
});

test("Droid: scripted runs are hidden until a person types into them", async (box) => {
  box.copyFixture("droid/scripted", ".factory");
  assertEquals(await listed(box, "summary", "headless", "prompts"), [
    ["remove the cache", true, 1],
    ["Ship this carefully: it now", true, 1],
    ["forked here", true, 1],
  ]);
  assertEquals(await commands(box, "xr", "command"), [], "a command that lacked permission never ran");
  const typed = message("user", "do it by hand", { userMessageSource: "cli_tui" });
  box.append(`${PROJECT}/1f16ce3b-da1c-4ca3-ae32-37e915ab830c.jsonl`, toLines([typed]));
  assertEquals((await box.json(["xl"])).map(({ prompts }) => prompts), [2]);
});

test("Droid: patches, a stopped job, an interrupted dialog and a change of directory", async (box) => {
  box.copyFixture("droid/edits", ".factory");
  assertEquals((await shown(box, EDITS)).filter((step) => step.startsWith("edit")), [
    "edit | /home/dev/shop/long.txt | @@ -1,4 +1,4 @@\n-old\n+new\n 1\n 2\n 3\n@@ -11,4 +11,4 @@\n 10\n 11\n 12\n-old\n+new",
  ]);
  assertEquals((await shown(box, "c642f3"))[1], "edit | /home/dev/shop/a.txt | @@ -1,2 +1,2 @@\n one\n-three\n+four");
  assertEquals(await commands(box, "xj", "command", "status"), [["sleep 200", "killed"]]);
  assertEquals((await commands(box, "xr", "command", "cwd")).slice(1), [
    ["sleep 200", "/home/dev/shop"],
    ["kill 161", "/home/dev/shop"],
    ["echo from-subagent", "/home/dev/shop"],
    ["echo from-subagent", "/home/dev/shop/sub"],
  ]);
  assertEquals((await listed(box, "title", "dir")).at(-1), ["Mock title", "/home/dev/shop/sub"]);
});

test("Droid: a session read line by line gives the same as one read at once", async (box) => {
  const whole = otherMachine(box);
  for (const each of [box, whole]) each.copyFixture("droid/edits", ".factory");
  const path = `${PROJECT}/${EDITS}.jsonl`;
  const lines = box.read(path).split(/(?<=\n)/);
  box.write(path, "");
  for (const line of lines) {
    box.append(path, line);
    await box.run(["xr"]);
  }
  const all = async (each: Sandbox) => [
    await listed(each, "title", "prompts", "model", "input_tokens"),
    await commands(each, "xr", "command", "exit_code", "status"),
  ];
  assertEquals(await all(box), await all(whole));
});

test("Droid: a rename shows, although it changes only the first line and keeps the file's time", async (box) => {
  box.copyFixture("droid/dialogs", ".factory");
  await listed(box);
  const path = box.path(`${PROJECT}/${DIALOGS}.jsonl`);
  const { atime, mtime } = Deno.statSync(path);
  box.write(path, box.read(path).replace("Parser work", "The lexer"));
  Deno.utimeSync(path, atime!, mtime!);
  assertEquals((await listed(box, "title"))[0], ["The lexer"]);
});

test("Droid: subagents belong to their session, and are kept and restored with it", async (box) => {
  const dir = box.mkdir("shop");
  const usage = (inputTokens: number, child?: string) => ({
    tokenUsage: { inputTokens },
    childInclusiveTokenUsageBySessionId: child && { [child]: {} },
  });
  const ran = (command: string) => call("Execute", { command }, "ok\n\n[Process exited with code 0]");
  const task = message("user", "# Task Tool Invocation\n\ncount them");
  const paths = [
    session(box, MAIN, { cwd: dir }, [message("user", "delegate"), ...ran("ls")], usage(100, CHILD)),
    session(box, CHILD, { callingSessionId: MAIN }, [task, ...ran("wc a")], usage(20, GRANDCHILD)),
    session(box, GRANDCHILD, { callingSessionId: CHILD }, ran("wc b"), usage(3), ".factory/sessions/-elsewhere"),
  ];
  const check = async () => {
    assertEquals(await listed(box, "session_id", "prompts", "input_tokens"), [[MAIN, 1, 123]]);
    assertEquals((await commands(box, "xr", "command", "by", "session_id")).sort(), [
      ["ls", "agent", MAIN],
      ["wc a", "subagent", MAIN],
      ["wc b", "subagent", MAIN],
    ]);
  };
  await check();
  const texts = paths.map((path) => box.read(path));
  await box.ok(["xs", MAIN, "keep"]);
  await box.settled();
  box.remove(".factory/sessions");
  await check();
  box.fake("droid", "");
  await box.run(["xg", MAIN]);
  assertEquals(paths.map((path) => box.read(path)), texts);
});

test("Droid: a session that is renamed or goes on elsewhere stays one session", async (box) => {
  const there = otherMachine(box);
  const [dir, theirDir] = [box.mkdir("shop"), there.mkdir("shop")];
  const path = `${PROJECT}/${MAIN}.jsonl`;
  const exchange = () => sync(box, "there", "--via", wayInto(there));
  const say = (where: Sandbox, text: string, day: number) =>
    where.append(path, toLines([{ ...message("user", text), timestamp: `2026-08-${day}T10:00:00.000Z` }]));
  const changeHeader = (from: string, to: string) => there.write(path, there.read(path).replace(from, to));
  there.mkdir(".factory");
  session(box, MAIN, { cwd: dir }, [message("user", "first")]);
  await box.ok(["xs", MAIN, "keep"]);
  await exchange();
  there.fake("droid", 'echo "$*"');
  assertEquals((await there.run(["xg", MAIN])).stdout, `--resume ${MAIN} --cwd ${theirDir}\n`);

  changeHeader('"title"', `"lastCwd":"${theirDir}","title"`);
  say(there, "second", 10);
  await exchange();
  assertEquals(await listed(box, "session_id", "prompts", "dir"), [[MAIN, 2, dir]]);
  assertEquals((await resumed(box, "droid", "HOME", MAIN))[2], `--resume ${MAIN} --cwd ${dir}`);

  changeHeader('"New Session"', '"Cart","isSessionTitleManuallySet":true');
  await exchange();
  say(box, "third", 11);
  await exchange();
  for (const each of [box, there]) assertEquals(await listed(each, "session_id", "prompts"), [[MAIN, 3]]);
  assertStringIncludes(box.read(path), '"Cart"');

  there.write(path, there.read(path).replace("second", "cut"));
  assertStringIncludes(await exchange(), "was edited on another machine");
  assertStringIncludes(there.read(path), '"cut"');
});

test("Droid: a side question is a fork, and a command run with ! is the user's", async (box) => {
  const typed = JSON.stringify({ type: "bash_result", command: "make", stdout: "cc\n", stderr: "bad\n", exitCode: 2 });
  const records = [message("user", "build it"), message("user", typed)];
  session(box, MAIN, {}, records);
  const aside = [...records, message("user", "what is make")];
  session(box, CHILD, { parent: MAIN, callingSessionId: MAIN }, aside, {}, ".factory/sessions/btw");
  assertEquals((await listed(box, "summary", "prompts")).sort(), [["build it", 1], ["what is make", 1]]);
  assertEquals(await commands(box, "xr", "command", "by", "exit_code"), [["make", "user", 2]]);
  assertEquals(await shown(box, MAIN), ["prompt | build it", "command | make | 2 | cc\nbad"]);
});

test("Droid: the formats of earlier releases", async (box) => {
  const reminder =
    "<system-reminder>\n% pwd\n/srv/app\n\n% git rev-parse --abbrev-ref HEAD\nfix/cart\n</system-reminder>";
  const changes = [{ old_str: "a", new_str: "b" }, { old_str: "c", new_str: "d" }];
  session(
    box,
    MAIN,
    { cwd: undefined, title: "mend", sessionTitle: "Mend the cart" },
    [
      message("user", [{ type: "text", text: reminder }, { type: "text", text: "mend" }]),
      ...call("Execute", { command: "make" }, "Error: Command failed (exit code: 2)\nno rule"),
      ...call("Execute", { command: "ls" }, "a.txt"),
      ...call("Execute", { command: "git push" }, "Error: Not on Fridays", { is_error: true }),
      ...call("MultiEdit", { file_path: "a.txt", changes }, "Edited"),
      { type: "todo_state", todos: { todos: "1. [completed] Read\n2. [pending] Test" } },
      message("user", "Request cancelled by user"),
      message("user", "<system-notification>A job has ended.</system-notification>"),
    ],
    {},
    ".factory/sessions",
  );
  assertEquals(await listed(box, "title", "dir", "branch"), [["Mend the cart", "/srv/app", "fix/cart"]]);
  assertEquals(await shown(box, MAIN), [
    "prompt | mend",
    "command | make | 2 | no rule",
    "command | ls | a.txt",
    "edit | /srv/app/a.txt | @@\n-a\n+b\n@@\n-c\n+d",
  ]);
  assertEquals(await progress(box), [["Test"], false]);
});

test("Droid: a conflict copy, a BOM and CRLF change nothing but what they add", async (box) => {
  const path = session(box, MAIN, {}, [message("user", "first"), message("assistant", "ok")], {
    tokenUsage: { inputTokens: 5 },
  });
  const text = box.read(path);
  box.write(path.replace(".jsonl", " (conflicted copy).jsonl"), text + toLines([message("user", "second")]));
  box.write(path, `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  assertEquals(await listed(box, "session_id", "prompts", "transcript", "input_tokens"), [[MAIN, 2, path, 5]]);
});

test("Droid: xg selects the session's home, and names a new directory", async (box) => {
  const [dir, other] = [box.mkdir("shop"), box.mkdir("moved")];
  session(box, MAIN, { cwd: dir }, [message("user", "usual")]);
  session(box, CHILD, { cwd: dir }, [message("user", "work")], {}, `work/${PROJECT}`);
  const variable = "FACTORY_HOME_OVERRIDE";
  box.env[variable] = box.path("work");
  assertEquals(await resumed(box, "droid", variable, CHILD), [dir, box.path("work"), `--resume ${CHILD}`]);
  const moved = await resumed(box, "droid", variable, MAIN, "--dir", other);
  assertEquals(moved, [other, "unset", `--resume ${MAIN} --cwd ${other}`]);
});

test("Droid: the hooks record a session and its job, and a subagent's command for its session", async (box) => {
  for (const name of ["SessionStart", "UserPromptSubmit", "PostToolUse"]) await sendPayload(box, "droid", name);
  const transcript_path = session(box, CHILD, { callingSessionId: EDITS }, []);
  const child = { session_id: CHILD, transcript_path };
  await sendPayload(box, "droid", "UserPromptSubmit", child);
  await sendPayload(box, "droid", "PostToolUse", { ...child, tool_input: { command: "wc" }, tool_response: "1" });
  assertEquals(box.rows().map((row) => [row.tool, row.session_id]), [["droid", EDITS]]);
  assertEquals((await commands(box, "xr", "command", "session_id", "by", "background")).sort(), [
    ["sleep 200", EDITS, "agent", true],
    ["wc", EDITS, "subagent", false],
  ]);
});

for (const file of [".factory/hooks.json", ".factory/hooks/hooks.json"]) {
  test(`Droid: setup joins the events in ${file}, which replace those of the settings`, async (box) => {
    const own = (command: string) => [{ hooks: [{ type: "command", command }] }];
    const before = [
      [file, JSON.stringify({ SessionStart: own("greet") })],
      [".factory/settings.json", JSON.stringify({ hooks: { SessionEnd: own("part") } })],
    ];
    for (const [path, text] of before) box.write(path, text);
    await box.ok(["xmarks", "setup", "--yes"]);
    const overriding = JSON.parse(box.read(file));
    assertEquals(Object.keys(overriding), ["SessionStart"]);
    assertStringIncludes(JSON.stringify(overriding.SessionStart[1]), "xmarks-hook");
    assert(file === ".factory/hooks.json" || !box.exists(".factory/hooks.json"));
    await box.ok(["xmarks", "uninstall", "--yes"]);
    for (const [path, text] of before) assertEquals(box.read(path), text);
  });
}
