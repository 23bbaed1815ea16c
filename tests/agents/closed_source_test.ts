// Cursor and Antigravity CLI, on files made from public descriptions of their formats.
import { assertEquals, assertMatch } from "@std/assert";
import { createHash } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { type Sandbox, test, toLines } from "../support/sandbox.ts";
import { commands, found, listed, notPosix, progress, resumed, shown, usage } from "./support.ts";

const ID = "c0ffee11-0000-4000-8000-000000000000";

function writeCursorTranscript(box: Sandbox, dir: string) {
  const said = (role: string, ...content: object[]) => ({ role, message: { content } });
  const shell = (command: string) => ({ type: "tool_use", name: "Shell", input: { command } });
  const text = "<timestamp>Sunday, Aug 2, 2026, 3:51 AM (UTC-7)</timestamp>\n<user_query>\nfix the cart\n</user_query>";
  const folder = `.cursor/projects/${dir.slice(1).replace(/\W+/g, "-")}/agent-transcripts/${ID}`;
  box.write(
    `${folder}/${ID}.jsonl`,
    toLines([
      said("user", { type: "text", text: "<user_info>Linux</user_info>" }),
      said("user", { type: "text", text }),
      said("assistant", { type: "text", text: "Fixed the total.\n\n[REDACTED]" }, shell("make")),
      { type: "turn_ended", status: "success" },
    ]),
  );
  box.write(`${folder}/subagents/b.jsonl`, toLines([said("user", { text }), said("assistant", shell("ls"))]));
}

test("a Cursor chat is listed and searched, and resumed only where the CLI has it", async (box) => {
  const dir = box.mkdir("my-shop.v2");
  writeCursorTranscript(box, dir);
  assertEquals(await listed(box, "tool", "dir", "title", "prompts"), [["cursor", dir, "fix the cart", 1]]);
  assertEquals(Date.parse((await listed(box, "started"))[0][0]), Date.parse("2026-08-02T10:51Z"));
  assertEquals(await found(box, "--in", "replies", "the total"), [ID]);
  assertEquals((await commands(box, "xr", "command", "by")).sort(), [["ls", "subagent"], ["make", "agent"]]);

  box.write(`.cursor/chats/${"0".repeat(32)}/${ID}/store.db`, "");
  box.fake("cursor-agent", "echo started");
  const refused = await box.run(["xg", "c0ffee"]);
  assertEquals([refused.code, refused.stdout], [1, ""]);
  assertMatch(refused.stderr, /would open an empty one/);

  box.env.XDG_CONFIG_HOME = box.path("config");
  const chat = `config/cursor/chats/${createHash("md5").update(dir).digest("hex")}/${ID}`;
  box.write(`${chat}/store.db`, "");
  box.write(`${chat}/meta.json`, JSON.stringify({ title: "Cart total", cwd: dir }));
  await box.ok(["xs", "c0ffee"]);
  assertEquals(await listed(box, "title", "starred", "kept"), [["Cart total", true, false]]);
  assertEquals(await resumed(box, "cursor-agent", "CURSOR_CONFIG_DIR", "c0ffee"), [dir, "unset", `--resume ${ID}`]);
});

test("a Cursor folder that fits two directories gives neither", async (box) => {
  box.mkdir("a/b");
  writeCursorTranscript(box, box.mkdir("a-b"));
  assertEquals(await listed(box, "dir"), [[null]]);
});

test("a Claude hook that Cursor runs records nothing", async (box) => {
  const payload = { session_id: ID, conversation_id: ID, cursor_version: "3.0", cwd: box.home, prompt: "fix the cart" };
  for (const hook_event_name of ["UserPromptSubmit", "beforeSubmitPrompt", "SessionEnd"]) {
    await box.hook({ ...payload, hook_event_name });
  }
  assertEquals(box.rows(), []);
});

test("an Antigravity conversation is listed and searched, and resumed while its store exists", async (box) => {
  const home = ".gemini/antigravity-cli";
  const dir = box.mkdir("shop");
  const steps = (CommandLine: string) =>
    toLines([
      {
        type: "USER_INPUT",
        source: "USER_EXPLICIT",
        created_at: "2026-09-01T10:00:00Z",
        content: "<USER_REQUEST>\nfix the cart\n</USER_REQUEST>\n<ADDITIONAL_METADATA>time</ADDITIONAL_METADATA>",
      },
      { type: "PLANNER_RESPONSE", content: "Fixed.", tool_calls: [{ name: "run_command", args: { CommandLine } }] },
      { type: "RUN_COMMAND", content: "its output" },
    ]);
  box.write(`${home}/history.jsonl`, toLines([{ conversationId: ID, display: "fix the cart", workspace: dir }]));
  for (const [name, command] of [["transcript", '"make"'], ["transcript_full", "make"]]) {
    box.write(`${home}/brain/${ID}/.system_generated/logs/${name}.jsonl`, steps(command));
    assertEquals(await listed(box, "tool", "dir", "title", "prompts"), [["antigravity", dir, "fix the cart", 1]]);
    assertEquals(await commands(box, "xr", "command"), [["make"]]);
  }
  assertEquals([await found(box, "cart"), await found(box, "-a", "-E", "METADATA|its output")], [[ID], []]);
  await box.ok(["xs", "why"], { env: { ANTIGRAVITY_CONVERSATION_ID: ID } });
  assertEquals(await listed(box, "note"), [["why"]]);
  box.fake("agy", "echo started");
  assertMatch((await box.run(["xg", "c0ffee"])).stderr, /only the log/);
  box.write(`${home}/conversations/${ID}.db`, "");
  assertEquals(await resumed(box, "agy", "NONE", "c0ffee"), [dir, "unset", `--conversation ${ID}`]);
});

test("a directory that Cursor cannot resume in is refused, and not remembered", async (box) => {
  writeCursorTranscript(box, box.mkdir("shop"));
  const { code, stderr } = await box.run(["xg", ID, "--dir", box.mkdir("other")]);
  assertEquals([code, stderr.includes("cannot be kept"), box.rows()], [1, false, []]);
});

test("an Antigravity session without a directory resumes in the one that is chosen", async (box) => {
  const step = { type: "USER_INPUT", source: "USER_EXPLICIT", created_at: "2026-08-02T10:00:00Z", content: "hello" };
  box.write(`.gemini/antigravity-cli/brain/${ID}/.system_generated/logs/transcript.jsonl`, toLines([step]));
  box.write(`.gemini/antigravity-cli/conversations/${ID}.db`, "");
  const dir = box.mkdir("shop");
  assertEquals((await resumed(box, "agy", "NONE", ID, "--dir", dir))[0], dir);
  assertEquals(await listed(box, "dir"), [[dir]]);
});

const CHATS = ".cursor/projects/shop/agent-transcripts";
const query = (text: string) => ({ role: "user", message: { content: `<user_query>\n${text}\n</user_query>` } });
const uses = (name: string, input: unknown) => ({ role: "assistant", message: { content: [{ name, input }] } });

test("Cursor's questions, plans, to-dos, diffs and jobs are read", async (box) => {
  box.write(".cursor/projects/shop/.workspace-trusted", JSON.stringify({ workspacePath: "C:/shop" }));
  box.write(
    `${CHATS}/${ID}/${ID}.jsonl`,
    toLines([
      query("add a cache"),
      uses("AskQuestion", { questions: [{ prompt: "Where?", options: [{ id: "a", label: "disk" }] }] }),
      uses("CreatePlan", { plan: "# Cache", todos: [{ id: "1", content: "read" }, { id: "2", content: "write" }] }),
      query("Implement the plan as specified, it is attached for your reference. Do NOT edit the plan file itself."),
      query("Briefly inform the user about the task result and perform any follow-up actions (if needed)."),
      uses("TodoWrite", { merge: true, todos: [{ id: "1", status: "completed" }] }),
      uses("StrReplace", { path: "/a", old_string: "x", new_string: "y" }),
      uses("ApplyPatch", "*** Begin Patch\n*** Add File: /b\n+z\n*** End Patch"),
      uses("Shell", { command: "serve", block_until_ms: 0 }),
    ]),
  );
  assertEquals(await shown(box, ID), [
    "prompt | add a cache",
    "question | Where?\n- disk",
    "plan | # Cache",
    "edit | /a | @@\n-x\n+y",
    "edit | /b | @@\n+z",
    "command | serve",
  ]);
  assertEquals(await progress(box), [["write"], true]);
  assertEquals([await commands(box, "xj", "command"), await notPosix(box)], [[["serve"]], ["serve"]]);
});

test("Cursor's text transcripts are read until a newer one replaces them", async (box) => {
  const text = "user:\n<user_query>\nfix the cart\n</user_query>\n\nassistant:\n[Thinking] hmm\nLooking.\n" +
    "[Tool call] Shell\n  command: make\n  description: Build\n\n[Tool result] Shell\n\nassistant:\nFixed.\n";
  for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
    box.write(`${CHATS}/${ID}.txt`, saved);
    assertEquals(await shown(box, ID), [
      "prompt | fix the cart",
      "reply | Looking.",
      "command | make",
      "reply | Fixed.",
    ]);
  }
  box.write(`${CHATS}/${ID}/${ID}.jsonl`, toLines([query("fix the cart")]));
  assertEquals(await listed(box, "prompts"), [[1]]);
});

test("a Cursor chat from before there were transcripts is read from its store", async (box) => {
  const chat = box.mkdir(`.cursor/chats/${"0".repeat(32)}/${ID}`);
  const database = new DatabaseSync(`${chat}/store.db`);
  database.exec("CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB); CREATE TABLE meta (key TEXT, value TEXT)");
  const bytes = (value: object) => new TextEncoder().encode(JSON.stringify(value));
  const put = (data: Uint8Array) => {
    const id = createHash("sha256").update(data).digest("hex");
    database.prepare("INSERT INTO blobs VALUES (?, ?)").run(id, data);
    return id;
  };
  const make = { type: "tool-call", toolName: "Shell", args: { command: "make" } };
  const ids = [
    { role: "user", content: "<user_info>\nWorkspace Path: /shop\n</user_info>" },
    { role: "user", content: [{ type: "text", text: "<user_query>fix the cart</user_query>" }] },
    { role: "assistant", content: [{ type: "reasoning", text: "hmm" }, { type: "text", text: "Looking." }, make] },
  ].map((message) => put(bytes(message)));
  const latestRootBlobId = put(Uint8Array.fromHex(`${ids.map((id) => `0a20${id}`).join("")}5001`));
  database.prepare("INSERT INTO meta VALUES ('0', ?)").run(bytes({ latestRootBlobId, name: "Cart" }).toHex());
  database.close();
  assertEquals(await listed(box, "title", "dir"), [["Cart", "/shop"]]);
  assertEquals(await shown(box, ID), ["prompt | fix the cart", "reply | Looking.", "command | make"]);
  box.write(`${CHATS}/${ID}/${ID}.jsonl`, toLines([query("fix the cart")]));
  box.write(`${chat}/meta.json`, "{}");
  assertEquals(await listed(box, "prompts"), [[1]]);
});

const LOGS = `.gemini/antigravity-cli/brain/${ID}/.system_generated/logs`;
const step = (type: string, content: string, source = "MODEL") => ({ type, source, content });
const request = (text: string) => step("USER_INPUT", `<USER_REQUEST>\n${text}\n</USER_REQUEST>`, "USER_EXPLICIT");
const calls = (...list: [string, object][]) => ({
  type: "PLANNER_RESPONSE",
  tool_calls: list.map(([name, args]) => ({ name, args })),
});

test("conflict copies of Cursor and Antigravity transcripts add only what differs", async (box) => {
  const originals = [];
  for (const [stem, said] of [[`${CHATS}/${ID}/${ID}`, query], [`${LOGS}/transcript`, request]] as const) {
    originals.push([ID, 4, box.write(`${stem}.jsonl`, toLines([said("both"), said("here")]))]);
    box.write(`${stem} (conflicted copy).jsonl`, toLines([said("both"), said("there")]));
    box.write(`${stem.replace(ID, `${ID} 2`)}.jsonl`, toLines([said("both"), said("elsewhere")]));
  }
  assertEquals((await listed(box, "session_id", "prompts", "transcript")).sort(), originals);
});

test("Antigravity's questions, plans, review comments, diffs and tokens are read", async (box) => {
  const brain = `/h/brain/${ID}`;
  const review = (text: string) =>
    step(
      "USER_INPUT",
      `Comments on artifact URI: file://${brain}/implementation_plan.md\n\n${text}\n\n<USER_REQUEST>\n\n</USER_REQUEST>`,
      "USER_EXPLICIT",
    );
  box.write(
    `${LOGS}/transcript.jsonl`,
    toLines([
      request("add a cache"),
      calls(["ask_question", { questions: JSON.stringify([{ question: "Where?", options: ["disk"] }]) }]),
      step("ASK_QUESTION", "Created At: x\nCompleted At: y\nA1: disk"),
      calls(["write_to_file", { TargetFile: `${brain}/implementation_plan.md`, CodeContent: '"# Cache"' }]),
      review('Selection:\n>Cache\n\nComment: "no "redis" please"'),
      review("The user has approved this document."),
      calls(
        ["write_to_file", { TargetFile: `${brain}/task.md`, CodeContent: "- [ ] read\n- [ ] write" }],
        ["replace_file_content", {
          TargetFile: `${brain}/task.md`,
          TargetContent: "- [ ] read",
          ReplacementContent: "- [x] read",
        }],
        ["replace_file_content", { TargetFile: "/a", TargetContent: "x", ReplacementContent: "y" }],
      ),
      { type: "PLANNER_RESPONSE", model: "pro", input_tokens: 9, output_tokens: 2, cache_read_tokens: 0 },
    ]),
  );
  assertEquals((await shown(box, ID)).filter((line) => !line.includes(brain)), [
    "prompt | add a cache",
    "question | Where?\n- disk",
    "answer | disk",
    "plan | # Cache",
    'correction | no "redis" please',
    "edit | /a | @@\n-x\n+y",
  ]);
  assertEquals([await progress(box), await usage(box)], [[["write"], true], [["pro", 1, 9, 2, 0]]]);
});

test("Antigravity's commands get their results as the transcript grows", async (box) => {
  const run = (CommandLine: string, Cwd = "/shop"): [string, object] => ["run_command", { CommandLine, Cwd }];
  const task = (id: string) => step("RUN_COMMAND", `Tool is running as a background task with task id: ${ID}/${id}`);
  const finished = `Task id "${ID}/task-1" finished with result:\nThe command completed successfully.\nOutput:\nok`;
  const steps = [
    request("go"),
    calls(["view_file", {}], run("make"), run("waited"), run("serve"), run("dir", "c:\\shop")),
    step("VIEW_FILE", "The command completed successfully."),
    step(
      "RUN_COMMAND",
      "Created At: x\n\n\t\t\t\tThe command failed with exit code: 2\n\t\t\t\tOutput:\n\t\t\t\tno rule\n",
    ),
    task("task-1"),
    task("task-2"),
    step("SYSTEM_MESSAGE", finished, "SYSTEM"),
    calls(["manage_task", { Action: "kill", TaskId: `${ID}/task-2` }]),
  ];
  for (const next of steps) {
    box.append(`${LOGS}/transcript_full.jsonl`, toLines([next]));
    await box.run(["xr"]);
  }
  assertEquals((await shown(box, ID)).slice(1, 3), ["command | make | 2 | no rule", "command | waited | 0 | ok"]);
  assertEquals([await commands(box, "xj", "command", "status"), await notPosix(box)], [[["serve", "killed"]], ["dir"]]);
});
