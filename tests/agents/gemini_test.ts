import { assertEquals, assertMatch } from "@std/assert";
import { fixtureJson, type Sandbox, test, toLines } from "../support/sandbox.ts";
import { assertSamples, commands, found, listed, resumed, sendPayload } from "./support.ts";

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
  box.append(`${MIGRATED}.jsonl`, toLines([{ $rewindTo: "79b5cfd9-54fd-4515-9c00-f71a321e9d3d" }]));
  assertEquals(await found(box, "-a", "four entries"), []);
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
  assertEquals(await found(box, "-a", "-E", "withdrawn|the summary|musing|added|Got it"), []);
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
