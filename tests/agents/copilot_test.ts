import { assertEquals } from "@std/assert";
import { fixtureJson, test, toLines } from "../support/sandbox.ts";
import {
  assertSamples,
  commands,
  found,
  listed,
  notPosix,
  progress,
  resumed,
  sendPayload,
  shown,
  usage,
} from "./support.ts";

const samples = fixtureJson("copilot/expected.json").sessions;
const ID = samples[1].id;
const FOLDER = `.copilot/session-state/${ID}`;

const event = (type: string, data: object) => ({ type, data, id: crypto.randomUUID(), timestamp: new Date() });
const call = (toolName: string, input: object, ending: object) => {
  const toolCallId = crypto.randomUUID();
  return [
    event("tool.execution_start", { toolCallId, toolName, arguments: input }),
    event("tool.execution_complete", { toolCallId, success: true, ...ending }),
  ];
};

test("the Copilot samples give what is expected, however the files were saved", async (box) => {
  box.copyFixture("copilot/home", ".copilot");
  await assertSamples(box, "copilot", samples);
  assertEquals(await found(box, "Count the source"), []);
  for (const path of [`${FOLDER}/events.jsonl`, `${FOLDER}/workspace.yaml`]) {
    box.write(path, `\ufeff${box.read(path).trimEnd().replaceAll("\n", "\r\n")}`);
  }
  await assertSamples(box, "copilot", samples);
});

test("a Copilot session follows its workspace file, and does without it", async (box) => {
  box.copyFixture("copilot/home", ".copilot");
  const shown = async (workspace: string) => {
    box.write(`${FOLDER}/workspace.yaml`, workspace);
    return (await listed(box, "title", "dir"))[1];
  };
  assertEquals(await shown("name: 007\nuser_named: true\ncwd: '/a: b'\n"), ["007", "/a: b"]);
  assertEquals(await shown("name: >-\n  Rate\n  limits\nuser_named: false\n"), ["Rate limits", "/home/dev/api"]);
  assertEquals(await shown("name: [\n"), ["add a rate limiter to the API", "/home/dev/api"]);
});

test("Copilot's jobs run while it is open, and end as it reports", async (box) => {
  box.copyFixture("copilot/home", ".copilot");
  box.write(`${FOLDER}/inuse.${Deno.pid}.lock`, "");
  assertEquals(await listed(box, "live"), [[false], [true]]);
  assertEquals(await commands(box, "xj", "status"), [["running"]]);
  const slow = "<command with shellId: 7 is still running after 30 seconds. Use read_bash to wait.>";
  box.append(
    `${FOLDER}/events.jsonl`,
    toLines([
      event("system.notification", { kind: { type: "shell_completed", shellId: "3", exitCode: 2 } }),
      ...call("bash", { command: "slow" }, { result: { content: `so far\n${slow}` } }),
      ...call("stop_bash", { shellId: "7" }, { result: { content: "<command with id: 7 stopped>" } }),
      ...call("bash", { command: "denied", mode: "async" }, { success: false, error: { code: "denied" } }),
      event("user.message", { content: "a skill's text", source: "skill-pdf" }),
    ]),
  );
  assertEquals(await commands(box, "xj", "status", "exit_code"), [["failed", 2], ["killed", null]]);
  assertEquals(await listed(box, "prompts"), [[1], [3]]);
});

test("a Copilot session is starred from inside, and resumes under its own home", async (box) => {
  box.copyFixture("copilot/home", ".copilot-work");
  box.write(`.copilot-work/session-state/${ID}/workspace.yaml`, `cwd: ${box.mkdir("api")}\n`);
  await box.ok(["xs", "why"], { env: { COPILOT_AGENT_SESSION_ID: ID } });
  assertEquals(await listed(box, "account", "note"), [["work", null], ["work", "why"]]);
  assertEquals(await resumed(box, "copilot", "COPILOT_HOME", "2f58ff"), [
    box.path("api"),
    box.path(".copilot-work"),
    `--resume=${ID}`,
  ]);
});

test("Copilot's hooks record the session, and none for a subagent", async (box) => {
  box.copyFixture("copilot/home", ".copilot");
  const before = await commands(box, "xr", "command");
  const names = "sessionStart userPromptSubmitted userPromptSubmitted-subagent preToolUse postToolUse agentStop " +
    "postToolUse-background sessionEnd";
  for (const name of names.split(" ")) assertEquals(await sendPayload(box, "copilot", name), "");
  await sendPayload(box, "copilot", "postToolUse", { sessionId: "c7eed4b3-86d6-4cfd-a20f-2e7cc100fe3b" });
  assertEquals(box.rows().map((row) => [row.tool, row.reason, row.prompts]), [["copilot", "complete", 1]]);
  assertEquals(await commands(box, "xr", "command"), before);
  await box.settled();
  box.remove(".copilot");
  assertEquals(await commands(box, "xj", "tool", "command"), [["copilot", "echo listening; sleep 500"]]);
});

const DIALOGS = ".copilot/session-state/b45412a5-0f1e-4cdc-9183-82b7e0e2b032/events.jsonl";
const said = (content: string) => event("user.message", { content });

test("Copilot's dialogs, plans, diffs and outputs are read, and only its one-shot run is scripted", async (box) => {
  box.copyFixture("copilot/home-dialogs", ".copilot");
  assertEquals((await shown(box, "b45412")).filter((step) => !step.startsWith("reply")), [
    "prompt | hello @a.txt",
    "prompt | go1",
    "question | Which database?\n\nDatabase\n- pg\n- my\n\nWhy",
    "answer | db: pg\nwhy: it is small",
    "correction | keep the build folder",
    "edit | /home/dev/shop/a.txt | @@ -1,3 +1,3 @@\n one\n-two\n+three",
    "command | echo start; sleep 4; echo end; exit 2 | 2 | start\nend",
    "prompt | also lint",
    "prompt | go2 caching",
    "prompt | go2 again",
    "plan | # Cache plan\n- use redis",
    "plan | # Cache plan 2\n- use memory",
    "correction | no redis please",
    "prompt | make it fast",
  ]);
  assertEquals(await listed(box, "title", "headless"), [["hello @a.txt", false], ["oneshot", true], [
    "from zed",
    false,
  ]]);
});

test("a Copilot transcript that is read as it grows gives the same as one that is read whole", async (box) => {
  box.copyFixture("copilot/home-dialogs", ".copilot");
  const all =
    async () => [await commands(box, "xr", "command", "status", "background"), await usage(box), await progress(box)];
  const [whole, lines] = [await all(), box.read(DIALOGS).split(/(?<=\n)/)];
  box.write(DIALOGS, "");
  for (let at = 0; at < lines.length; at += 7) {
    box.append(DIALOGS, lines.slice(at, at + 7).join(""));
    await box.run(["xr"]);
  }
  assertEquals(await all(), whole);
});

test("a command that Copilot waited for is no job, and one that it left running is", async (box) => {
  const slow = (command: string, id: number) =>
    call("bash", { command }, {
      result: { content: `one\n<command with shellId: ${id} is still running after 30 seconds.>` },
    });
  const read = (id: number) =>
    call("read_bash", { sessionId: `${id}` }, { result: { content: "two\n<exited with exit code 1>" } });
  const [asked] = call("bash", { command: "refused" }, {});
  box.write(
    `${FOLDER}/events.jsonl`,
    toLines([
      said("go"),
      ...slow("waited", 1),
      event("user.message", { content: "and lint", delivery: "steering" }),
      ...read(1),
      ...slow("left", 2),
      event("assistant.message", { content: "It runs." }),
      ...read(2),
      asked,
      event("permission.completed", { ...asked.data, result: { kind: "denied-interactively-by-user" } }),
      ...call("powershell", { command: "Get-Item" }, {}),
    ]),
  );
  assertEquals(await commands(box, "xj", "command"), [["left"]]);
  assertEquals((await shown(box, ID))[1], "command | waited | 1 | one\ntwo");
  assertEquals(await commands(box, "xr", "command"), [["waited"], ["left"], ["Get-Item"]]);
  assertEquals(await notPosix(box), ["Get-Item"]);
});

test("older Copilot releases' questions, patches, to-dos, plans and tokens are read", async (box) => {
  box.write(
    `${FOLDER}.jsonl`,
    toLines([
      event("session.start", { selectedModel: "gpt-5" }),
      said("[[PLAN]] add a cache"),
      ...call("ask_user", { question: "Where?", choices: ["disk"] }, { result: { content: "User selected: disk" } }),
      ...call("create", { path: `/h/${FOLDER}/plan.md`, file_text: "# Cache" }, { success: false }),
      ...call("apply_patch", { input: "*** Begin Patch\n*** Update File: /a\n@@\n-x\n+y\n*** End Patch" }, {}),
      ...call("update_todo", { todos: "- [x] read\n- [ ] write" }, {}),
      event("assistant.message", { outputTokens: 9 }),
      event("session.task_complete", { summary: "Cached." }),
    ]),
  );
  assertEquals(await shown(box, ID), [
    "prompt | add a cache",
    "question | Where?\n- disk",
    "answer | disk",
    "plan | # Cache",
    "edit | /a | @@\n-x\n+y",
    "reply | Cached.",
  ]);
  assertEquals([await progress(box), await usage(box)], [[["write"], false], [["gpt-5", 1, null, 9, null]]]);
});

test("a session of Copilot's first releases is read and kept, and counts once when it is converted", async (box) => {
  const tool = (name: string, input: object, result: object) => {
    return { type: "tool_call_completed", callId: crypto.randomUUID(), name, arguments: input, result };
  };
  const timeline = [
    { type: "user", text: "fix the cart" },
    tool("bash", { command: "make" }, { type: "success", log: "no rule\n<exited with exit code 2>" }),
    tool("bash", { command: "rm -r ." }, { type: "rejected" }),
    tool("str_replace_editor", { command: "view", path: "/b" }, { type: "success" }),
    tool("str_replace_editor", { command: "str_replace", path: "/a", old_str: "x", new_str: "y" }, { type: "success" }),
    { type: "copilot", text: "Fixed." },
  ].map((entry) => ({ ...entry, id: crypto.randomUUID(), timestamp: new Date() }));
  const name = `.copilot/history-session-state/session_${ID}_1759000000000.json`;
  const expected = [
    "prompt | fix the cart",
    "command | make | 2 | no rule",
    "edit | /a | @@\n-x\n+y",
    "reply | Fixed.",
  ];
  box.env.XDG_STATE_HOME = box.path("state");
  box.mkdir(".copilot");
  box.write(`state/${name}`, JSON.stringify({ timeline }));
  assertEquals(await shown(box, ID), expected);
  Deno.renameSync(box.path("state/.copilot"), box.path(".copilot"));
  await box.ok(["xs", ID]);
  await box.settled();
  box.remove(name);
  assertEquals(await shown(box, ID), expected);
  box.write(name, JSON.stringify({ timeline }));
  box.write(`${FOLDER}.jsonl`, toLines([said("fix the cart")]));
  assertEquals(await listed(box, "prompts"), [[1]]);
});

test("copies of a Copilot transcript or its folder are the same session, and a call counts once", async (box) => {
  const tokens = { model: "m", inputTokens: 100, cacheReadTokens: 60, cacheWriteTokens: 10, outputTokens: 5 };
  const shared = [said("go"), event("session.usage_record", { usage: tokens }), event("assistant.message", tokens)];
  const path = box.write(`${FOLDER}/events.jsonl`, toLines(shared));
  box.write(`${FOLDER}/events.sync-conflict-20270101-A.jsonl`, toLines([...shared, said("on the laptop")]));
  box.write(`${FOLDER} 2/events.jsonl`, toLines([...shared, said("on the desktop")]));
  assertEquals(await listed(box, "session_id", "prompts", "transcript"), [[ID, 3, path]]);
  assertEquals(await usage(box), [["m", 1, 30, 5, 60]]);
});

test("a Copilot session belongs to its repository after the folder is gone", async (box) => {
  const context = { cwd: "/gone/shop", repository: "acme/shop", repositoryHost: "github.com" };
  box.write(`${FOLDER}/events.jsonl`, toLines([event("session.start", { context }), said("go")]));
  const cwd = box.mkdir("store");
  await box.ok(["sh", "-c", "git init -q && git remote add origin git@github.com:acme/shop.git"], { cwd });
  assertEquals((await box.json(["xl", "--here"], { cwd })).map((row) => row.session_id), [ID]);
});

test("Copilot's hook records the task of /plan or /goal, and nothing that the client wrote", async (box) => {
  const prompts = [
    "You have not yet marked the task as complete using the task_complete tool. If you were planning",
    "[[PLAN]] I want to create an implementation plan. Please:\n1. Analyze\n\nMy request: add a cache",
    "The user set this explicit autopilot objective with /autopilot:\n\nmake it fast\n\nWork autonomously toward this",
  ];
  for (const prompt of prompts) {
    const sessionId = crypto.randomUUID();
    box.mkdir(`.copilot/session-state/${sessionId}`);
    await sendPayload(box, "copilot", "userPromptSubmitted", { prompt, sessionId });
  }
  assertEquals(box.rows().map((row) => row.summary), ["add a cache", "make it fast"]);
});
