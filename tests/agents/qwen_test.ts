import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { deflateRawSync } from "node:zlib";
import { parseLines, type Sandbox, test, toLines } from "../support/sandbox.ts";
import { commands, found, listed, progress, resumed, sendPayload, shown, usage } from "./support.ts";

const CHECKS = "0afd45b5-0451-4b16-aea0-734164899391";
const DIALOGS = "aeac91d9-dec1-4c47-a79b-bd6d7f79ae44";
const FORK = "2a0fd962-22d8-411e-89c5-8739667f2630";
const OWN = "11112222-0000-4000-8000-000000000000";
const CHATS = ".qwen/projects/-home-dev-shop/chats";

const useSamples = (box: Sandbox) => box.copyFixture("qwen/home/.qwen", ".qwen");
const chatsOf = (dir: string, home = ".qwen") => `${home}/projects/${dir.replace(/[^A-Za-z0-9]/g, "-")}/chats`;
const said = (text: string, more = {}) => ({ type: "user", message: { parts: [{ text }] }, ...more });
const called = (name: string, args: object) => ({
  type: "assistant",
  message: { parts: [{ functionCall: { id: "call_0", name, args } }] },
});
const answered = (response: object, toolCallResult = {}) => ({
  type: "tool_result",
  message: { parts: [{ functionResponse: { id: "call_0", response } }] },
  toolCallResult,
});
const ran = (command: string, response: object, details = {}) => [
  called("run_shell_command", { command }),
  answered(response, details),
];

/** A session in `~/shop` whose records have the ids r0, r1 and so on. */
function write(box: Sandbox, records: object[], home = ".qwen") {
  const cwd = box.mkdir("shop");
  const whole = records.map((record, nth) => {
    const timestamp = new Date(Date.UTC(2026, 5, 1, 0, nth)).toISOString();
    return { uuid: `r${nth}`, sessionId: OWN, timestamp, cwd, ...record };
  });
  return box.write(`${chatsOf(cwd, home)}/${OWN}.jsonl`, toLines(whole));
}

test("Qwen Code's sessions are listed with their titles, directories and kinds", async (box) => {
  useSamples(box);
  box.write(`${CHATS}/${DIALOGS}.ledger.jsonl`, toLines([said("no session")]));
  assertEquals(await listed(box, "hash", "dir", "branch", "title", "prompts", "headless"), [
    ["aeac91", "/home/dev/shop", "main", "Cart work", 9, false],
    ["2a0fd9", "/home/dev/other", "main", "Cart work(1)", 5, false],
    ["546da2", "/home/dev/shop", "main", "push it", 1, true],
    ["0afd45", "/home/dev/shop", "main", "Mock title here", 4, false],
    ["eb2bb7", "/home/dev/shop", "main", "count on", 1, true],
  ]);
  for (const added of ["HOOKCTX", "THINKING", "SUMMARYTEXT", "SKILLBODY", "EXPANDED", "SUBTASK", "active Goal"]) {
    assertEquals(await found(box, "-a", added), [], added);
  }
  assertEquals(await found(box, "/goal ship the cart"), [CHECKS]);
  assertEquals(await found(box, "/tidy the desk"), [FORK]);
});

test("Qwen Code's commands end as they really did, and a fork's copies count once", async (box) => {
  useSamples(box);
  const runs = await commands(box, "xr", "hash", "command", "exit_code", "by");
  const slow = 'python3 -c "import time;print(1,flush=True);time.sleep(12)"';
  assertEquals(runs.map((run) => run.join(" | ")), [
    "0afd45 | echo hello; echo warn >&2 | 0 | agent",
    "0afd45 | echo boom; exit 3 | 3 | agent",
    "0afd45 | pwd | 0 | agent",
    "0afd45 | seq 1 40000; exit 2 | 2 | agent",
    "0afd45 | sleep 1.5 && sleep 1.5 |  | agent",
    "0afd45 | git commit --allow-empty -m first | 0 | agent",
    "0afd45 | grep nothing README.md | 1 | agent",
    "0afd45 | kill -9 $$ |  | agent",
    "aeac91 | echo up; tail -f /dev/null |  | agent",
    "aeac91 | echo quick; sleep 1; exit 4 | 4 | agent",
    "aeac91 | echo tick; sleep 1 | 0 | agent",
    "aeac91 | echo from-subagent; exit 5 | 5 | subagent",
    `aeac91 | ${slow} | 0 | agent`,
    "aeac91 | echo hello; echo warn >&2 | 0 | agent",
    `2a0fd9 | ${slow} |  | agent`,
    "0afd45 | sed -i 's/a/A/' cart.js |  | agent",
    "0afd45 | echo tock | 0 | agent",
    "eb2bb7 | sed -i 's/one/ONE/' a.txt | 0 | agent",
    "eb2bb7 | echo bad; exit 3 | 3 | agent",
  ]);
  assertEquals((await commands(box, "xj", "status")).flat(), ["killed", "failed", "completed", "completed"]);
  assertEquals((await commands(box, "xr", "cwd"))[2], ["/home/dev/shop/src"]);
  const [[model, calls, ...tokens]] = await usage(box);
  assertEquals([model, ...tokens], ["mock-model", ...[10_000, 50, 20_000].map((each) => each * Number(calls))]);
  box.remove(".qwen/projects/-home-dev-other");
  assertEquals((await usage(box))[0][1], Number(calls) - 5);
});

test("Qwen Code's dialogs and rewinds are read the same whole or record by record", async (box) => {
  useSamples(box);
  const whole = await shown(box, DIALOGS);
  assertEquals(whole.slice(whole.indexOf("prompt | also mind the tax")), [
    "prompt | also mind the tax",
    "reply | Slow done.",
    "prompt | push it",
    "prompt | ask me",
    "question | Which database?\n- Postgres: big\n- SQLite: small",
    "answer | Postgres",
    "reply | Done.",
    "prompt | /plan make a plan",
    "plan | # Cart plan\n1. do it",
    "reply | Done.",
    "undone | prompt | small checks",
    "undone | reply | I will run them.",
    "undone | command | echo hello; echo warn >&2 | 0 | hello\nwarn",
    "undone | reply | Fine.",
  ]);
  box.remove(".qwen/projects/-home-dev-other");
  const answers = async () => [await listed(box, "hash", "prompts"), await commands(box, "xr", "command", "exit_code")];
  const expected = await answers();
  const path = `${CHATS}/${DIALOGS}.jsonl`;
  const lines = box.read(path).split(/(?<=\n)/);
  box.write(path, "");
  while (lines.length > 0) {
    box.append(path, lines.splice(0, 7).join(""));
    await box.ok(["xl"]);
  }
  assertEquals(await answers(), expected);
});

test("a rewind in Qwen Code takes back the to-dos and the plan, also in a later pass", async (box) => {
  const todo = (content: string) => [called("todo_write", { todos: [{ content }] }), answered({ output: "ok" })];
  const plan = [called("exit_plan_mode", { plan: "p" }), answered({ output: "User approved." })];
  const path = write(box, [said("one"), ...todo("first"), said("two"), ...todo("second"), ...plan]);
  assertEquals(await progress(box), [["second"], true]);
  box.append(path, toLines([{ uuid: "w", parentUuid: "r2", type: "system", subtype: "rewind" }]));
  assertEquals([await progress(box), await listed(box, "prompts")], [[["first"], false], [[1]]]);
  box.append(path, toLines([{ uuid: "x", parentUuid: null, type: "system", subtype: "rewind" }, said("three")]));
  assertEquals(await listed(box, "summary", "prompts"), [["three", 1]]);
});

test("Qwen Code's packed and saved results are shown whole", async (box) => {
  useSamples(box);
  assert((await shown(box, CHECKS)).some((step) => /big\.txt \| @@ -0,0 \+1,901 @@\n\+line 0\n/.test(step)));
  assert((await shown(box, CHECKS)).some((step) => step.includes("\n38510\n")), "the packed display has more");
  const [saved] = /tmp\/\w{64}\/\w+\.output/.exec(box.read(`${CHATS}/${CHECKS}.jsonl`))!;
  const ending = "Execution Error: (none)\nExit Code: 2\nSignal: (none)";
  box.write(`.qwen/${saved}`, `Directory: (root)\nOutput (stdout and stderr combined): only in the file\n${ending}`);
  assertEquals(await found(box, "--in", "output", "only in the file"), [CHECKS]);
});

test("Qwen Code's older records, pastes and edits by sed are read right", async (box) => {
  const report = (output: string, code: number) =>
    `Command: x\nDirectory: (root)\nOutput: ${output}\nError: (none)\nExit Code: ${code}\nSignal: (none)\nProcess Group PGID: 7`;
  const advice =
    "Each block delimited by <clipboard-paste> markers in this message: read each pair as a single backslash.";
  write(box, [
    said("<system-reminder>\nplan mode\n</system-reminder>read @a\n--- Content from referenced files ---\nsecret"),
    ...ran("make", { output: report("Exit Code: 0\nError: no rule", 2) }),
    ...ran("rm -r a", { error: "[Operation Cancelled] Reason: User did not allow tool call" }),
    ...ran("sleep 9", { error: "[Operation Cancelled] Reason: User cancelled tool execution." }),
    called("replace", { file_path: "a", old_string: "x", new_string: "y" }),
    answered({ output: "Successfully modified file" }),
    ...ran("sed -i s/y/z/ b", { output: "sed edit applied to /b." }, { resultDisplay: { fileDiff: "@@\n-y\n+z" } }),
    called("ask_user_question", { questions: [{ question: "Which?" }] }),
    answered({ output: "User has provided the following answers:\n\n**DB**: SQLite" }),
    said(`<clipboard-paste>\nC:\\\\dir\n</clipboard-paste>\nsee\n${advice}`, {
      systemPayload: { displayText: "[Pasted Content 2600 chars] see" },
    }),
    said("check the build", { subtype: "cron" }),
  ]);
  assertEquals(await shown(box, OWN), [
    "prompt | read @a",
    "command | make | 2 | Exit Code: 0\nError: no rule",
    "command | sleep 9",
    "edit | ~/shop/a | @@\n-x\n+y",
    "command | sed -i s/y/z/ b | 0",
    "edit | /b | @@\n-y\n+z",
    "question | Which?",
    "answer | SQLite",
    "prompt | C:\\dir\nsee",
  ]);
  assertEquals(await listed(box, "headless"), [[false]]);
});

test("an export of Qwen Code has no secret in a packed display", async (box) => {
  const packed = (output: string) => ({
    resultDisplay: {
      $qwenDisplayEnvelope: 1,
      enc: "deflate",
      data: deflateRawSync(JSON.stringify({ output })).toString("base64"),
    },
  });
  const path = write(box, [
    said("go"),
    ...ran("ls", { output: "cut" }, packed("harmless")),
    ...ran("env", { output: "cut" }, packed(`A=1\nghp_${"Ab3dE6gH9jK2mN5pQ8".repeat(2)}`)),
    said("DB_PASSWORD=tr0ub4dor-Zq81x"),
    ...ran("cat", { output: "cut" }, packed("tr0ub4dor-Zq81x")),
  ]);
  box.write("bundle", (await box.run(["xmarks", "export", OWN])).bytes);
  const other = { env: { HOME: box.mkdir("other") } };
  await box.run(["xmarks", "import", box.path("bundle")], other);
  box.fake("qwen", "cat ~/.qwen/projects/*/chats/*.jsonl");
  const records = parseLines((await box.run(["xg", OWN, "--dir", box.path("shop")], other)).stdout);
  assertEquals(records.length, parseLines(box.read(path)).length);
  assertEquals(records.flatMap(({ toolCallResult }) => toolCallResult ?? []), [packed("harmless"), {}, {}]);
});

test("a session of Qwen Code resumes from its own home, and moves with --dir", async (box) => {
  const path = write(box, [said("go")], ".qwen-work");
  const bytes = box.read(path);
  const [shop, store] = [box.path("shop"), box.mkdir("store")];
  assertEquals(await resumed(box, "qwen", "QWEN_HOME", OWN), [shop, box.path(".qwen-work"), `--resume ${OWN}`]);
  Deno.renameSync(path, `${box.mkdir(`${chatsOf(shop, ".qwen-work")}/archive`)}/${OWN}.jsonl`);
  assertEquals((await resumed(box, "qwen", "QWEN_HOME", OWN, "--dir", store))[0], store);
  const moved = box.path(`${chatsOf(store, ".qwen-work")}/${OWN}`);
  assertEquals(await listed(box, "dir", "transcript"), [[store, `${moved}.jsonl`]]);
  assertEquals([box.read(`${moved}.jsonl`), JSON.parse(box.read(`${moved}.runtime.json`)).work_dir], [bytes, store]);
});

test("QWEN_RUNTIME_DIR moves Qwen Code's sessions, but not its settings", async (box) => {
  write(box, [said("go")], "runtime");
  box.write(".qwen/settings.json", "{}");
  box.env.QWEN_RUNTIME_DIR = box.path("runtime");
  await box.run(["xmarks", "setup", "--yes"]);
  assertEquals(JSON.parse(box.read(".qwen/settings.json")).hooks.SessionStart.length, 1);
  assertEquals(Array.from(Deno.readDirSync(box.path("runtime")), ({ name }) => name), ["projects"]);
  await box.ok(["xs", OWN]);
  delete box.env.QWEN_RUNTIME_DIR;
  assertEquals((await resumed(box, "qwen", "QWEN_RUNTIME_DIR", OWN))[1], box.path("runtime"));
  assertEquals((await resumed(box, "qwen", "QWEN_HOME", OWN))[1], "unset");
});

test("a conflict copy of a Qwen Code transcript is part of its session", async (box) => {
  const path = write(box, [said("on both"), said("on the laptop", { uuid: "laptop" })]);
  const copy = path.replace(".jsonl", ".sync-conflict-20270101-120000-ABCDEFG.jsonl");
  Deno.renameSync(path, copy);
  assertStringIncludes((await box.run(["xg", OWN])).stderr, "only a stray copy");
  write(box, [said("on both"), said("on the desktop")]);
  assertEquals(await listed(box, "session_id", "prompts", "transcript"), [[OWN, 3, path]]);
});

test("Qwen Code's hooks record prompts, jobs and the end of a one-shot run", async (box) => {
  box.env.XMARKS_AUTOSUMMARY = "first";
  const send = (name: string) => sendPayload(box, "qwen", name);
  for (const name of ["start", "prompt", "job", "failed"]) await send(name);
  assertEquals((await commands(box, "xr", "command", "exit_code", "by", "background")).sort(), [
    ["echo from-subagent; exit 5", 5, "subagent", false],
    ["echo up; tail -f /dev/null", null, "agent", true],
  ]);
  const registration = box.write(".qwen/sessions/7.json", JSON.stringify({ sessionId: DIALOGS }));
  await send("stop");
  assertEquals(box.rows().map((row) => [row.summary, row.reason]), [["/plan make a plan", "in_progress"]]);
  box.remove(registration);
  await send("stop");
  assertEquals(box.rows()[0].reason, "exit");
});

test("a kept copy outlasts Qwen Code's sweep of old subagents", async (box) => {
  useSamples(box);
  await box.ok(["xs", DIALOGS]);
  await box.settled();
  box.remove(".qwen/projects/-home-dev-shop/subagents");
  box.append(`${CHATS}/${DIALOGS}.jsonl`, toLines([said("a month later", { uuid: "later" })]));
  await box.ok(["xmarks-summarize", "keep"]);
  box.remove(".qwen");
  assertEquals(await found(box, "a month later"), [DIALOGS]);
  assertEquals((await commands(box, "xr", "by")).flat().filter((by) => by === "subagent"), ["subagent"]);
});
