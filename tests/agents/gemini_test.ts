import { assertEquals, assertMatch } from "@std/assert";
import { fixtureJson, type Sandbox, test, toLines } from "../support/sandbox.ts";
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

const samples = (home: string) =>
  fixtureJson("gemini/expected.json").sessions.filter(({ files }: { files: string[] }) => files[0].startsWith(home));
const ID = "aaaa1111-0000-4000-8000-000000000000";
const MIGRATED = ".gemini/tmp/web/chats/session-2027-01-02T12-51-f3b0de75";

let clock = Date.now() - 3_600_000;
const message = (type: string, id: string, content: unknown, more = {}) => {
  return { id, timestamp: new Date(clock += 1000).toISOString(), type, content, ...more };
};
const shellCall = (command: string, status: string, response?: object) => ({
  id: command,
  name: "run_shell_command",
  args: { command },
  status,
  result: response && [{ functionResponse: { response } }],
});

function writeSession(box: Sandbox, records: object[], home = ".gemini") {
  box.write(`${home}/tmp/shop/.project_root`, box.mkdir("shop"));
  const header = { sessionId: ID, projectHash: "0", kind: "main" };
  return box.write(`${home}/tmp/shop/chats/session-2027-01-01T00-00-aaaa1111.jsonl`, toLines([header, ...records]));
}

test("the Gemini samples give what is expected, however the files were saved", async (box) => {
  box.copyFixture("gemini/home/.gemini", ".gemini");
  await assertSamples(box, "gemini", samples("home/"));
  assertEquals(await found(box, "-a", "-E", "session_context|hook_context|referenced files"), []);
  assertEquals(await commands(box, "xj", "command", "status"), [["echo listening; sleep 500", "unknown"]]);
  for (const file of [...samples("home/").map(({ files }: { files: string[] }) => files[0].slice(5))]) {
    box.write(file, `\ufeff${box.read(file).trimEnd().replaceAll("\n", "\r\n\r\n")}`);
  }
  box.write(".gemini/tmp/api/.project_root", "\ufeff/home/dev/api\r\n");
  box.remove(".gemini/tmp/web/.project_root");
  await assertSamples(box, "gemini", samples("home/"));
});

test("a migrated Gemini session counts once, at every stage", async (box) => {
  box.copyFixture("gemini/home-migrated/.gemini", ".gemini");
  await assertSamples(box, "gemini", samples("home-migrated/"));
  assertEquals((await shown(box, "f3b0de")).filter((step) => step.startsWith("undone")), []);
  box.append(`${MIGRATED}.jsonl`, toLines([{ $rewindTo: "79b5cfd9-54fd-4515-9c00-f71a321e9d3d" }]));
  const replies = (await shown(box, "f3b0de")).filter((step) => step.includes("four entries"));
  assertEquals(replies.map((step) => step.split(" | ", 2)), [["undone", "reply"]]);
  for (const path of [`${MIGRATED}.jsonl`, ".gemini/tmp/web"]) {
    box.remove(path);
    assertEquals(await listed(box, "hash", "dir", "prompts"), [["f3b0de", "/home/dev/web", 1]]);
  }
  box.remove(".gemini/projects.json");
  assertEquals(await listed(box, "hash", "dir"), [["f3b0de", null]]);
});

test("Gemini's edits are replayed as they arrive, and compaction loses and doubles nothing", async (box) => {
  const path = writeSession(box, [
    message("user", "1", [{ text: "first" }, { text: "<hook_context>added</hook_context>" }]),
    message("gemini", "2", [{ text: "musing", thought: true }, { text: "answer" }]),
    message("user", "3", "second"),
    message("user", "4", "withdrawn"),
  ]);
  assertEquals(await listed(box, "title", "prompts"), [["first", 3]]);
  box.append(
    path,
    toLines([
      { $patch: { removeIds: ["4"] } },
      message("user", "5", "the summary"),
      message("gemini", "6", "Got it. Thanks for the additional context!"),
      message("user", "7", "second"),
      { $patch: { removeIds: ["1", "2", "3"] } },
      message("user", "8", "Please continue."),
      message("user", "9", "third"),
      { $set: { summary: "A title" } },
    ]) + '{"id":"10","type":"user","con',
  );
  assertEquals(await listed(box, "title", "summary", "prompts"), [["A title", "first", 3]]);
  assertEquals(await found(box, "-a", "-E", "the summary|musing|added|Got it"), []);
  assertEquals((await shown(box, ID)).filter((step) => step.startsWith("undone")), ["undone | prompt | withdrawn"]);
  box.append(path, toLines([{ $set: { messages: [message("user", "11", "anew")] } }]));
  assertEquals(await listed(box, "summary", "prompts"), [["anew", 1]]);
});

test("a Gemini command's ending comes from the client's lines, not from its output", async (box) => {
  const toolCalls = [
    shellCall("quotes", "success", { output: "Output: a\nExit Code: 3\nb\nProcess Group PGID: 5" }),
    shellCall("old", "success", {
      output: "Command: old\nOutput: x\nError: (none)\nExit Code: 2\nSignal: (none)\nBackground PIDs: (none)\n" +
        "Process Group PGID: 5",
    }),
    shellCall("signal", "success", { output: "Output: (empty)\nSignal: 9\nProcess Group PGID: 5" }),
    shellCall("denied", "cancelled", { error: "[Operation Cancelled] Reason: User denied execution." }),
    shellCall("asking", "awaiting_approval"),
  ];
  const byHand = "I ran the following shell command:\n```sh\necho \\`a\\\\b\\`\n```\n\nThis produced the following";
  writeSession(box, [
    message("user", "1", "go"),
    message("gemini", "2", "", { toolCalls }),
    message("user", "3", byHand),
  ]);
  assertEquals(await commands(box, "xr", "command", "exit_code", "by"), [
    ["quotes", 0, "agent"],
    ["old", 2, "agent"],
    ["signal", null, "agent"],
    ["echo `a\\b`", null, "user"],
  ]);
});

test("a damaged Gemini document is named, and hides nothing else", async (box) => {
  writeSession(box, [message("user", "1", "go")]);
  box.write(".gemini/tmp/shop/chats/session-1-bbbb2222.json", '{"sessionId":');
  box.write(".gemini/projects.json", "{");
  const { stdout, stderr } = await box.run(["xl"]);
  assertMatch(stdout, /aaaa11/);
  assertMatch(stderr, /cannot read .*bbbb2222\.json/);
});

test("a starred Gemini session resumes under its own home", async (box) => {
  writeSession(box, [message("user", "1", "go")], "work/.gemini");
  await box.ok(["xs", "aaaa11", "why"], { env: { GEMINI_CLI_HOME: box.path("work") } });
  assertEquals(await listed(box, "account", "note"), [["work", "why"]]);
  assertEquals(await resumed(box, "gemini", "GEMINI_CLI_HOME", "aaaa11", "--", "-y"), [
    box.path("shop"),
    box.path("work"),
    `--resume ${ID} -y`,
  ]);
});

test("Gemini's hooks record one session and each command once", async (box) => {
  box.copyFixture("gemini/home/.gemini", ".gemini");
  const before = await commands(box, "xr", "command");
  for (const name of ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "AfterTool-background"]) {
    assertEquals(await sendPayload(box, "gemini", name), "");
  }
  assertEquals(box.rows().map((row) => [row.tool, row.summary]), [["gemini", "list the files in this project"]]);
  await Promise.all([1, 2, 3].map(() => sendPayload(box, "gemini", "SessionEnd")));
  assertEquals(box.rows().map((row) => [row.home, row.reason, row.prompts]), [[box.path(".gemini"), "exit", 1]]);
  assertEquals(await commands(box, "xr", "command"), before);
  await sendPayload(box, "gemini", "AfterTool-exit-1");
  await box.settled();
  for (const folder of [".gemini", ".xmarks/archive"]) box.remove(folder);
  assertEquals(await commands(box, "xj", "tool", "command"), [["gemini", "echo listening; sleep 500"]]);
  assertEquals((await commands(box, "xr", "cwd", "exit_code")).filter(([, code]) => code), [[box.path("api/src"), 1]]);
});

test("Gemini's dialogs, plans, diffs, outputs and rewinds are all read", async (box) => {
  box.copyFixture("gemini/home-dialogs/.gemini", ".gemini");
  assertEquals((await shown(box, "97f991")).filter((step) => !/^reply|plans\/cache/.test(step)), [
    "prompt | hello @a.txt there",
    "prompt | go1",
    "question | Which database?",
    "answer | sqlite",
    "edit | /home/dev/shop/a.txt | @@ -1,2 +1,2 @@\n one\n-two\n+three",
    "command | sleep 5; echo bad; exit 2 | 2 | bad",
    "prompt | go3",
    "prompt | /fix the cart",
    "prompt | /plan go2 caching",
    "plan | # Cache plan\n- use redis",
    "correction | no redis please",
    "plan | # Cache plan\n- use redis",
    "undone | prompt | oops wrong",
    "undone | reply | Done.",
  ]);
  assertEquals((await found(box, "oops wrong")).length, 1);
  assertEquals(await progress(box), [["Write tests"], true]);
  assertEquals((await listed(box, "title", "headless"))[1], ["from zed @file:///x/b.txt", false]);
});

test("what Gemini, an editor or a hook adds is no prompt, in the transcript and in the hook", async (box) => {
  const added = [
    "Here is the user's editor context as a JSON object. This is for your information only.\n```json\n{}\n```",
    "Here is a summary of changes in the user's editor context, in JSON format.",
    "Background execution update:\n<background_output>\nx\n</background_output>",
  ];
  const steering = "User steering update:\n<user_input>\nalso lint\n</user_input>\nInternal instruction: Re-evaluate";
  writeSession(box, [
    ...added.map((text, nth) => message("user", `a${nth}`, text)),
    message("user", "1", "\nYou are an AI agent that brings the power of Gemini directly into the terminal. Your task"),
    message("gemini", "2", "[The previous response was interrupted before it completed.]"),
    message("user", "3", [{ text: steering }, { functionResponse: {} }]),
  ]);
  assertEquals(await shown(box, ID), ["prompt | /init", "prompt | also lint"]);
  assertEquals(await listed(box, "title"), [["also lint"]]);
  for (const prompt of [...added, "from zed\n--- Content from referenced context ---\nthe file"]) {
    await sendPayload(box, "gemini", "BeforeAgent", { prompt });
  }
  assertEquals(box.rows().map((row) => row.summary), ["from zed"]);
});

test("a Gemini job ends when it is killed or listed as ended", async (box) => {
  const job = (command: string, pid: number) =>
    shellCall(command, "success", { output: `Command moved to background (PID: ${pid}). Output hidden.` });
  const look = (name: string, args: object, output: string) => ({
    ...shellCall(name, "success", { output }),
    name,
    args,
  });
  const toolCalls = [
    job("serve", 11),
    job("build", 12),
    job("watch", 13),
    shellCall("old &", "success", { output: "Output: (empty)\nBackground PIDs: 15\nProcess Group PGID: 14" }),
    shellCall("kill -0 13", "success", { output: "Output: (empty)" }),
    shellCall("kill -9 11; kill -- -14", "success", { output: "Output: (empty)" }),
    look("list_background_processes", {}, "- [PID 12] EXITED: `build` (Exit Code: 2)\n- [PID 13] RUNNING: `watch`"),
    look("read_background_output", { pid: 12 }, "Full Log Output:\nno rule"),
  ];
  writeSession(box, [message("user", "1", "go"), message("gemini", "2", "", { toolCalls })]);
  assertEquals(await commands(box, "xj", "command", "status"), [
    ["serve", "killed"],
    ["build", "failed"],
    ["watch", "unknown"],
    ["old &", "killed"],
  ]);
  assertEquals((await shown(box, ID))[2], "command | build | 2 | no rule");
});

test("older Gemini releases' outputs are read, and commands on Windows are not a POSIX shell's", async (box) => {
  const output = "Command: dir\nDirectory: (root)\nStdout: a\nStderr: b\nError: (none)\nExit Code: 1\nSignal: (none)";
  const byHand = "I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:\n```\n" +
    "Command exited with code 2.\nno\n```";
  const toolCalls = [shellCall("dir", "success", { output })];
  writeSession(box, [
    message("user", "1", "go"),
    message("gemini", "2", "", { toolCalls }),
    message("user", "3", byHand),
  ]);
  assertEquals((await shown(box, ID)).slice(1), ["command | dir | 1 | a\nb", "command | ls | 2 | no"]);
  assertEquals(await notPosix(box), []);
  box.write(".gemini/tmp/shop/.project_root", "C:\\shop");
  assertEquals(await notPosix(box), ["dir", "ls"]);
});

test("a conflict copy is the same Gemini session, and each model call counts once", async (box) => {
  const tokens = { input: 100, cached: 60, output: 5, thoughts: 2 };
  const reply = message("gemini", "2", "yes", { model: "pro", tokens });
  const path = writeSession(box, [message("user", "1", "go"), { ...reply, tokens: null }, reply, reply]);
  const copy = box.read(path) + toLines([message("user", "3", "on the laptop")]);
  box.write(path.replace(".jsonl", " (conflicted copy).jsonl"), copy);
  assertEquals(await listed(box, "session_id", "prompts", "transcript"), [[ID, 2, path]]);
  assertEquals(await usage(box), [["pro", 1, 40, 7, 60]]);
});
