import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { expandGlobSync } from "@std/fs/expand-glob";
import { copyOf, filesIn, keepPass, otherMachine } from "../support/archive.ts";
import { parseLines, type Sandbox, test, toLines } from "../support/sandbox.ts";
import { commands, found, listed, progress, resumed, sendPayload, shown, usage } from "./support.ts";

const LONG = "session_ab4879dd-268d-41df-a3ae-0d6bd793c09e";
const WITH_JOB = "session_099b7c15-5654-41c5-b423-708a33622666";
const WITH_SUBAGENTS = "session_a9b40507-6de0-443e-b686-e769030ada34";
const PARENT = "session_f7752d10-e67f-47a8-a853-3565dac3da4e";
const FORK = "session_a0d4f00c-f4ae-4920-a4b7-72f7ad9da81a";
const SCRIPTED = "session_7d789563-2e99-4f72-8825-71bd26ad2976";
const MIGRATED = "ses_99999999-2222-4333-8444-555555c11000";
const SHOP = "/home/dev/shop";

const folderOf = (box: Sandbox, id: string) =>
  Array.from(expandGlobSync(`.kimi-code*/sessions/*/${id}`, { root: box.home }))[0].path;
const wireOf = (box: Sandbox, id: string) => `${folderOf(box, id)}/agents/main/wire.jsonl`;

/** Copies a home, and leaves only one of its sessions. */
function only(box: Sandbox, fixture: string, id: string, home = ".kimi-code") {
  box.copyFixture(`kimi/${fixture}`, home);
  for (const { name, path } of expandGlobSync(`${home}/sessions/*/*`, { root: box.home })) {
    if (name !== id) box.remove(path);
  }
  return wireOf(box, id);
}

function changeState(box: Sandbox, id: string, changes: object) {
  const path = `${folderOf(box, id)}/state.json`;
  box.write(path, JSON.stringify({ ...JSON.parse(box.read(path)), ...changes }));
}

let clock = Date.parse("2027-01-04T19:30:00Z");
const message = (content: object[], origin: object = { kind: "user" }) => ({
  type: "context.append_message",
  message: { role: "user", content, origin },
  time: clock++,
});
const text = (text: string, more: object = {}) => ({ type: "text", text, ...more });
const event = (event: object) => ({ type: "context.append_loop_event", event, time: clock++ });
const bash = (command: string, result: object) => [
  event({ type: "tool.call", toolCallId: "Bash_0", name: "Bash", args: { command } }),
  event({ type: "tool.result", toolCallId: "Bash_0", result }),
];

const LONG_STEPS = [
  "prompt | push it",
  "correction | use the walrus branch",
  "reply | I did not push.",
  "prompt | pick a store",
  "question | Which store?\n- Redis: fast\n- Memory: simple",
  "answer | Redis",
  "reply | Store chosen.",
  "prompt | check the build",
  "reply | I will look first.",
  "command | echo built | 0 | built",
  "command | echo 'error: no rule' >&2; exit 3 | 3 | error: no rule",
  "command | true | 0",
  "command | false | 1",
  "reply | The build has no rule.",
  "prompt | write the cart",
  `edit | ${SHOP}/cart.txt | @@\n+one\n+two`,
  `edit | ${SHOP}/cart.txt | @@\n-two\n+three`,
  "reply | The cart is written.",
  "prompt | start the jobs",
  "command | echo early; sleep 1; echo late; exit 4 | 4 | early\nlate",
  "command | echo serving; sleep 500 | serving",
  "reply | Done.",
  "reply | Done.",
  "prompt | print a lot",
  "command | seq 1 20000; exit 2 | 2 | PREVIEW",
  "reply | That was a lot.",
  "prompt | ask a helper",
  "command | ls | wc -l | 0 | 2",
  "reply | The helper counted.",
  'command | echo "a <b> & c"; exit 5 | 5 | a <b> & c',
  "command | echo mine | 0 | mine",
  "prompt | /skill:review the cart",
  "reply | Done.",
  "undone | prompt | drop the orders table",
  "undone | command | echo dropped | 0 | dropped",
  "undone | reply | Dropped it.",
  "prompt | take your time",
  "command | echo begun; sleep 8 | 0 | begun",
  "prompt | skip the otter module",
  "reply | Done.",
  "prompt | and a queued heron",
  "reply | Done.",
  "prompt | run the slow one",
  "command | echo slow; sleep 2; echo over | 0 | slow\nover",
  "command | sleep 600",
  "reply | They run.",
  "reply | Done.",
  "prompt | take your time",
  "command | echo begun; sleep 8 | begun",
  "prompt | plan the export",
  "plan | # Move invoices to the queue\n\nShard with Citus.",
  "correction | add a pelican step",
  "plan | # Move invoices to the queue\n\nShard with Citus.",
  "reply | Plan stands.",
  "prompt | what is a quokka",
  "reply | Done.",
  "prompt | make the parser accept tabs",
  "reply | Done.",
  "reply | Done.",
  "prompt | /init",
  "reply | Done.",
];

test("a Kimi session is shown as it happened, without what the client added", async (box) => {
  only(box, "home", LONG);
  const steps = (await shown(box, LONG)).map((step) => step.replace(/1\n2\n[\d\n]+\[…\][\d\n]+20000$/, "PREVIEW"));
  assertEquals(steps, LONG_STEPS);
  assertEquals(await listed(box, "hash", "dir", "title", "prompts"), [["93c09e", SHOP, "Cart work", 19]]);
  assertEquals(await progress(box), [["Test the cart"], true]);
  for (const added of ["walruses", "system-reminder", "active goal", "Let me look", "count the files"]) {
    assertEquals(await found(box, "--in", "prompts,replies", added), [], added);
  }
  const counted = Array.from(expandGlobSync("agents/*/wire.jsonl", { root: folderOf(box, LONG) }))
    .flatMap(({ path }) => parseLines(box.read(path))).filter(({ type }) => type === "usage.record").length;
  assertEquals(await usage(box), [["kimi-mock", counted, counted * 60, counted * 7, counted * 40]]);
});

test("Kimi's transcript gives the same when it is read as it grows, or has CRLF and a torn line", async (box) => {
  const wire = only(box, "home", LONG);
  const answers = async () => [
    await listed(box, "title", "prompts", "input_tokens"),
    await commands(box, "xr", "command", "exit_code", "background", "cwd"),
    await shown(box, LONG),
    await progress(box),
  ];
  const [whole, content] = [await answers(), box.read(wire)];
  box.remove(".cache");
  box.write(wire, "");
  // Each piece ends while something is still awaited.
  for (const piece of content.split(/(?=\{"type":"(?:task\.terminated|interaction\.resolved|context\.undo)")/)) {
    box.append(wire, piece);
    await box.run(["xr"]);
  }
  assertEquals(await answers(), whole);
  const torn = content.replace('{"type":"context.append_message"', '{"type":"tools.settled","tools":[$&');
  box.write(wire, `\ufeff${torn.replaceAll("\n", "\r\n")}`);
  assertEquals(await answers(), whole);
});

test("Kimi's jobs are followed to their end, and their logs are read and searched", async (box) => {
  box.copyFixture("kimi/home", ".kimi-code");
  const tasks = `${folderOf(box, LONG)}/agents/main/tasks`;
  box.write(`${tasks}/bash-9jg37gpw/output.log`, "1\nin the middle\n20000\n");
  box.write(`${tasks}/bash-5ladlfal/output.log`, "still listening\n");
  assertEquals(await commands(box, "xj", "command", "status", "exit_code"), [
    ["echo early; sleep 1; echo late; exit 4", "failed", 4],
    ["echo serving; sleep 500", "killed", null],
    ["echo slow; sleep 2; echo over", "completed", 0],
    ["sleep 600", "killed", null],
    ["echo bg; sleep 3; exit 6", "failed", 6],
  ]);
  for (const words of ["in the middle", "still listening"]) {
    assertEquals(await found(box, "--in", "output", words), [LONG]);
  }
  assertStringIncludes((await shown(box, WITH_JOB)).join("\n"), "exit 6 | 6 | bg");
  assertEquals((await shown(box, WITH_SUBAGENTS)).filter((step) => step.startsWith("command")), [
    "command | ls | wc -l | 0 | 4",
  ]);
});

test("a slow command that ends within Kimi's turn was no job, and a blocked one never ran", async (box) => {
  const wire = only(box, "home-forked", PARENT);
  const moved = "task_id: bash-1\npid: 7\ndescription: Bash: make\nstatus: running\n";
  box.append(
    wire,
    toLines([
      ...bash("make", { output: moved }),
      { type: "task.terminated", info: { taskId: "bash-1", status: "failed", exitCode: 2 }, time: clock++ },
      ...bash("git push", { output: "Not on a Friday", isError: true }),
      ...bash("rm -r a", { output: 'Tool "Bash" was denied by permission rule. Reason: abort', isError: true }),
      ...bash("cat notes", { output: "Command failed with exit code: 9.\n", isError: false, durationMs: 1 }),
    ]),
  );
  assertEquals((await commands(box, "xr", "command", "exit_code", "background")).slice(1), [
    ["make", 2, false],
    ["cat notes", 0, false],
  ]);
});

test("of a prompt to Kimi, only the typed words count", async (box) => {
  const wire = only(box, "home-forked", PARENT);
  const hook = text("<hook_result>\nadded\n</hook_result>", { meta: { source: "user prompt submit hook" } });
  const image = [text('<image path="/tmp/a.png"></image>'), { type: "image_url", imageUrl: { url: "kimi-file://f" } }];
  box.append(
    wire,
    toLines([
      message([hook, text("fix <b> here"), ...image, text("<system>Image compressed to fit model limits: x</system>")]),
      message([text("read"), text('<resource_link uri="file:///a/b.ts" name="b.ts" />')]),
      message([text("added")], { kind: "skill_activation", trigger: "user-slash", skillName: "tidy", skillArgs: "a" }),
      message([text("added")], { kind: "skill_activation", trigger: "model-tool", skillName: "tidy" }),
      message([text("added")], { kind: "plugin_command", trigger: "user-slash", pluginId: "p", commandName: "c" }),
      message([text("added")], { kind: "cron_job" }),
    ]),
  );
  assertEquals((await shown(box, PARENT)).slice(4), [
    "prompt | fix <b> here",
    "prompt | read\n@b.ts",
    "prompt | /skill:tidy a",
    "prompt | /p:c",
  ]);
});

test("undoing Kimi's turns skips those undone before, and takes the to-do list back", async (box) => {
  const wire = only(box, "home-forked", PARENT);
  const turn = (title: string) => [
    message([text(title)]),
    { type: "tools.update_store", key: "todo", value: [{ title, status: "pending" }], time: clock++ },
  ];
  const undo = (count: number) => ({ type: "context.undo", count, time: clock++ });
  box.append(wire, toLines([...turn("a"), ...turn("b"), ...turn("c"), undo(1), ...turn("d"), undo(2)]));
  const undone = ["b", "c", "d"].map((title) => `undone | prompt | ${title}`);
  assertEquals((await shown(box, PARENT)).slice(4), ["prompt | a", ...undone]);
  assertEquals(await progress(box), [["a"], false]);
});

test("Kimi's forks and conflict copies count each record once", async (box) => {
  box.copyFixture("kimi/home-forked", ".kimi-code");
  const wire = wireOf(box, PARENT);
  await box.ok(["cp", "-r", folderOf(box, PARENT), `${folderOf(box, PARENT)} 2`]);
  box.write(wire.replace(".jsonl", ".sync-conflict-1.jsonl"), box.read(wire) + toLines([message([text("a tapir")])]));
  assertEquals(await commands(box, "xr", "session_id", "command"), [
    [PARENT, "echo broken; exit 3"],
    [FORK, "echo dropped"],
  ]);
  assertEquals(await found(box, "tapir"), [PARENT]);
  assertEquals((await listed(box, "session_id")).flat().sort(), [FORK, PARENT]);
  assertEquals((await usage(box))[0][1], 6);
});

test("only a run of kimi -p is hidden as scripted, and a rename is noticed", async (box) => {
  const wire = only(box, "home-scripted", SCRIPTED);
  assertEquals(await listed(box, "dir", "headless"), [[`${SHOP}/src`, true]]);
  changeState(box, SCRIPTED, { clientKind: "vscode", title: "Build check", titleKind: "generated" });
  assertEquals(await listed(box, "title", "headless"), [["Build check", false]]);
  changeState(box, SCRIPTED, { clientKind: "cli", title: "Mine", titleKind: "custom" });
  box.append(wire, toLines([message([text("go on")])]));
  assertEquals(await listed(box, "title", "headless"), [["Mine", false]]);
});

test("sessions of Kimi's older releases, and those that it migrated or imported, are read", async (box) => {
  box.copyFixture("kimi/home-older", ".kimi-code");
  box.copyFixture("kimi/home-migrated", ".kimi-code-work");
  const folder = folderOf(box, MIGRATED);
  Deno.renameSync(`${folder}/state.json`, `${box.mkdir(`${folder}/session-meta`)}/state.json`);
  for (const stray of ["README", "wd_shop/notes", "wd_shop/session_1/state.json"]) {
    box.write(`.kimi-code/sessions/${stray}`, "{");
  }
  assertEquals(await listed(box, "account", "dir", "title"), [
    ["default", SHOP, "do it the old way"],
    ["work", SHOP, "list the invoices"],
    ["default", SHOP, "do it the old way"],
  ]);
  for (const hash of ["45c4c4", "e65608"]) {
    const runs = await box.json(["xr", "--session", hash]);
    assertEquals(runs.map(({ exit_code }) => exit_code), [0, 3, 0, 1, 0, 2, null, 0]);
    assertEquals([runs[1].cwd, runs[4].by], [`${SHOP}/src`, "subagent"]);
  }
  assertEquals(await commands(box, "xj", "status"), [["failed"], ["failed"]]);
  assertEquals(await shown(box, MIGRATED), [
    "prompt | list the invoices",
    "reply | I will list them.",
    "command | ls invoices | 2 | ls: no invoices",
    `edit | ${SHOP}/a.txt | @@\n-two\n+three`,
    "reply | There are none.",
  ]);
});

test("xg leaves Kimi's files alone unless the session has moved, and names its home", async (box) => {
  only(box, "home-scripted", SCRIPTED, ".kimi-code-work");
  const store = box.mkdir("The Store");
  const go = (...flags: string[]) => resumed(box, "kimi", "KIMI_CODE_HOME", SCRIPTED, ...flags);
  const expected = [store, box.path(".kimi-code-work"), `--session ${SCRIPTED}`];
  assertEquals(await go("--dir", store), expected);
  assertMatch(folderOf(box, SCRIPTED), /\/wd_the-store_[0-9a-f]{12}\//);
  const files = () => box.ok(["find", ".kimi-code-work", "-type", "f", "-printf", "%p %s %T@\n"]);
  const before = await files();
  assertEquals(await go(), expected);
  assertEquals(await files(), before);
  box.remove(".xmarks");
  assertEquals(await listed(box, "dir", "prompts"), [[store, 1]]);
});

test("a kept Kimi session has its images and plans, and neither logs nor credentials", async (box) => {
  only(box, "home-forked", PARENT);
  const folder = folderOf(box, PARENT);
  const kept = ["media/f.png", "agents/main/blobs/ab", "agents/main/plans/a.md", "agents/main/plan/a/v1.md"];
  const left = ["logs/kimi-code.log", "presence/1.json", "agents/main/tasks/bash-1/output.log"];
  for (const name of [...kept, ...left]) box.write(`${folder}/${name}`, "x");
  box.write(".kimi-code/credentials/kimi-code.json", "{}");
  const dir = box.mkdir("shop");
  await box.ok(["xs", PARENT]);
  // Kimi writes this file anew at each turn, so a shorter one is no loss.
  changeState(box, PARENT, { lastPrompt: "ok" });
  await keepPass(box);
  assertEquals(Object.keys(filesIn(box, ".xmarks/archive")), [copyOf({ id: PARENT })]);
  box.remove(".kimi-code");
  box.fake("kimi", "true");
  assertEquals((await box.run(["xg", PARENT, "--dir", dir])).code, 0);
  assertEquals([...kept, ...left].filter((name) => box.exists(`${folderOf(box, PARENT)}/${name}`)), kept);
  assert(!box.exists(".kimi-code/credentials"));
});

test("Kimi's hooks record the agent's commands that ran, once", async (box) => {
  box.write(".config/xmarks/config.jsonc", '{"summary.mode": "first"}');
  for (const name of ["start", "prompt", "refused", "command", "failed", "by-user", "subagent"]) {
    await sendPayload(box, "kimi", name);
  }
  const shop = box.path("shop");
  assertEquals(await commands(box, "xr", "command", "exit_code", "cwd", "by"), [
    ["echo built", 0, shop, "agent"],
    ["echo 'error: no rule' >&2; exit 3", 3, `${shop}/src`, "agent"],
    ["ls | wc -l", 0, shop, "subagent"],
  ]);
  only(box, "home", LONG);
  await sendPayload(box, "kimi", "end");
  const runs = await box.json(["xr", "-a"]);
  assertEquals(runs.length, LONG_STEPS.filter((step) => step.includes("command | ")).length);
  assertEquals(box.rows().map((row) => [row.tool, row.session_id, row.reason]), [["kimi", LONG, "exit"]]);
});

test("setup adds to the user's own hooks in Kimi's settings, and uninstall gives every byte back", async (box) => {
  const own = '# mine\r\ndefault_model = "m"\r\n\r\n[[hooks]] # bell\r\nevent = "Stop"\r\ncommand = "bell"\r\n\r\n' +
    '[models."kimi-code/k2"]\r\nmodel = "k2"\r\n';
  const path = box.write(".kimi-code/config.toml", own);
  for (let round = 0; round < 2; round++) await box.ok(["xmarks", "setup", "--yes"]);
  assert(box.read(path).startsWith(own));
  assertEquals(box.read(path).match(/xmarks-hook kimi"\r\n/g)?.length, 5);
  await box.ok(["xmarks", "uninstall", "--yes"]);
  assertEquals(box.read(path), own);
});

test("an export of a Kimi session masks secrets, and keeps only the signatures that still hold", async (box) => {
  const wire = only(box, "home-forked", PARENT);
  const [secret, signature] = ["Zq7Lm2Xv9Rt4Kw8Np3Hs6Bd1", "EqQBCkgIARABGAIiQLx7Kd93hVn2Rw8Tz5Yb1Mc6Jf4Gs0Pu"];
  const thought = (think: string) =>
    event({ type: "content.part", part: { type: "think", think, encrypted: signature } });
  box.append(wire, toLines([thought("harmless"), thought(`use DB_PASSWORD=${secret}`)]));
  const other = otherMachine(box);
  other.fake("kimi", "true");
  await other.run(["xmarks", "import"], { stdin: (await box.run(["xmarks", "export", PARENT])).bytes });
  await other.run(["xg", PARENT, "--dir", other.home]);
  assertEquals(parseLines(other.read(wireOf(other, PARENT))).slice(-2).map(({ event }) => event.part), [
    { type: "think", think: "harmless", encrypted: signature },
    { type: "think", think: "use DB_PASSWORD=[redacted]" },
  ]);
});
