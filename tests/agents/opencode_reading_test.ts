import { assertEquals } from "@std/assert";
import { test } from "../support/sandbox.ts";
import { fromIndex, insert, newSession, SAMPLE_IDS, sampleDatabase, shown } from "./opencode_support.ts";
import { commands, found, listed } from "./support.ts";

const ID = "ses_0123456789abcdefghijklmnop";
const text = (text: string, more = {}) => ({ type: "text", text, ...more });
const user = (...parts: object[]) => ({ role: "user", parts });
const assistant = (...parts: object[]) => ({ role: "assistant", modelID: "m", parts });
const tool = (tool: string, input: object, state = {}) => ({
  type: "tool",
  tool,
  callID: crypto.randomUUID(),
  state: { status: "completed", input, ...state },
});
const tool2 = (name: string, input: object, state = {}) => ({
  type: "assistant",
  content: [{ type: "tool", name, id: crypto.randomUUID(), state: { status: "completed", input, ...state } }],
});
const CALLS = "FROM calls WHERE NOT duplicate";

for (const version of [1, 2] as const) {
  const id = SAMPLE_IDS[version];

  test(`opencode ${version}: all that was typed is a prompt, and an undone turn is marked`, async (box) => {
    sampleDatabase(box, [version]);
    assertEquals((await shown(box, id, "prompt", "text", "form", "undone")).map((step) => step.filter(Boolean)), [
      ["build it"],
      ["use duckdb", "answer"],
      ["be slow"],
      ["skip the otter"],
      ["Follow the house rules and fix: the heron"],
      ["/init the walrus"],
      ["/review the ibis"],
      ["think first"],
      ["drop the orders", true],
    ]);
    assertEquals((await shown(box, id, "reply", "form", "text", "undone")).filter(([form]) => form), [
      ["question", "Which store?\n- Redis: fast\n- Memory: simple", undefined],
      ["plan", "Done.", undefined],
      ["plan", "Done.", true],
    ]);
    assertEquals(await found(box, "drop the orders"), [id]);
    assertEquals(await found(box, "-E", "count them|code reviewer|Plan mode|executed by the user|Summarize the"), []);
    const brief = await box.ok(["xg", "--print", id, "--with", "codex"]);
    assertEquals([brief.includes("think first"), brief.includes("drop the orders")], [true, false]);
  });

  test(`opencode ${version}: commands have their output, and edits their diff`, async (box) => {
    sampleDatabase(box, [version]);
    assertEquals(await shown(box, id, "command", "text", "by", "exit_code", "output"), [
      ["echo boom; exit 3", "agent", 3, "boom"],
      ...version === 2 ? [["sleep 2; echo late; exit 4", "agent", 4, "late"]] : [],
      ["echo 7", "subagent", 0, "7"],
      ["sleep 4", "agent", 0, undefined],
      ["echo mine; exit 5", "user", version === 2 ? 5 : null, "mine"],
    ]);
    assertEquals(await shown(box, id, "edit", "text", "diff"), [
      [box.path("shop/a.txt"), "@@ -0,0 +1,2 @@\n+one\n+two"],
      [box.path("shop/a.txt"), "@@ -1,2 +1,2 @@\n one\n-two\n+three"],
    ]);
  });

  test(`opencode ${version}: a model call counts once, though a fork copies it`, async (box) => {
    const database = sampleDatabase(box, [version]);
    const [table, sessions] = version === 1 ? ["message", "session"] : ["session_message", "session_v2"];
    const { made } = database.prepare(
      `SELECT count(*) made FROM ${table} JOIN ${sessions} s ON s.id = session_id
       WHERE data ->> '$.tokens.input' > 0 AND ${table}.time_created >= s.time_created`,
    ).get()!;
    assertEquals(await fromIndex(box, `SELECT searched, count(*), sum(input) ${CALLS} GROUP BY 1`), [[
      "m1",
      made,
      made,
    ]]);
    assertEquals((await listed(box, "prompts")).flat(), [8, 1]);
  });
}

test("opencode 1: refusals, comments, skills and attachments give the typed words only", async (box) => {
  const add = newSession(sampleDatabase(box, [1]), 1, ID, { title: "ACP Session 0a1b2c3d-0000" });
  const refusal = "The user rejected permission to use this specific tool call with the following feedback: use a tag";
  const skill = "Long rules.\n\nBase directory for this skill: /skills/ship\n" +
    "Relative paths in this skill (e.g., scripts/, references/) are relative to this base directory.\n\nto staging";
  add(
    user(
      text("Please analyze this codebase and create an AGENTS.md file containing:\n1. More\nimprove it if it's here\n"),
    ),
    user(text("<system-reminder>Note: a file is open</system-reminder>\nwhy is it slow"), text("[/work/a.js]\nlet a")),
    assistant(tool("bash", { command: "git push" }, { status: "error", error: refusal })),
    user(text("The user made the following comment regarding lines 3 through 4 of a.js: rename", { synthetic: true })),
    user(text(skill)),
  );
  assertEquals(await shown(box, ID, "prompt", "text", "form"), [
    ["/init", undefined],
    ["why is it slow", undefined],
    ["use a tag", "correction"],
    ["a.js: rename", "correction"],
    ["/ship to staging", undefined],
  ]);
  assertEquals([(await listed(box, "title"))[0], await shown(box, ID, "command")], [["why is it slow"], []]);
});

test("opencode 1: the plan file is a plan, and open to-dos and the approval are known", async (box) => {
  const add = newSession(sampleDatabase(box, [1]), 1, ID);
  const filePath = "/work/.opencode/plans/1-queue.md";
  add(
    user(text("think")),
    assistant(tool("write", { filePath, content: "# Queue\nUse Redis." })),
    assistant(tool("edit", { filePath, oldString: "Redis", newString: "Citus" })),
    assistant(tool("plan_exit", {})),
  );
  const plans = await shown(box, ID, "reply", "text", "form", "ts");
  assertEquals(plans.map((plan) => plan.slice(0, 2)), [["# Queue\nUse Redis.", "plan"], [
    "# Queue\nUse Citus.",
    "plan",
  ]]);
  const fact = (name: string) => `SELECT facts ->> '${name}' fact FROM files WHERE fact IS NOT NULL GROUP BY 1`;
  assertEquals(await fromIndex(box, fact("approvedPlan")), [[Date.parse(plans[1][2])]]);
  assertEquals(await fromIndex(box, fact("todos")), [['["write docs"]']]);
});

test("opencode 1: each step is a call, with its reasoning counted once, and patches give diffs", async (box) => {
  const add = newSession(sampleDatabase(box, [1]), 1, ID);
  const step = (tokens: object) => ({ type: "step-finish", tokens });
  const files = [{ filePath: "/work/b.js", diff: "Index: b.js\n--- b.js\n+++ b.js\n@@ -1,1 +1,1 @@\n-a\n+b\n" }];
  const timedOut = {
    output: "half\n\n<shell_metadata>\nUser aborted the command\n</shell_metadata>",
    metadata: { exit: null },
  };
  add(
    user(text("go")),
    assistant(
      step({ input: 10, output: 7, reasoning: 5, cache: { read: 100, write: 20 } }),
      step({ input: 11, output: 7, reasoning: 5, total: 23 }),
      tool("apply_patch", {}, { metadata: { files } }),
      tool("bash", { command: "make" }, timedOut),
    ),
    { ...assistant(text("A summary")), summary: true, tokens: { input: 12, output: 1 } },
  );
  assertEquals(
    await fromIndex(box, `SELECT input, output, cache_read, cache_write ${CALLS} AND searched = 'm' ORDER BY id`),
    [
      [10, 7, 100, 20],
      [11, 12, 0, 0],
      [12, 1, 0, 0],
    ],
  );
  assertEquals(await shown(box, ID, "edit", "text", "diff"), [["/work/b.js", "@@ -1,1 +1,1 @@\n-a\n+b"]]);
  assertEquals(await shown(box, ID, "command", "status", "output"), [["killed", "half"]]);
  assertEquals(await shown(box, ID, "reply"), []);
});

test("opencode 2: queued words and reasons are prompts, and the client's own are not", async (box) => {
  const database = sampleDatabase(box, [2]);
  const refused = (message: string) =>
    tool2("shell", { command: "git push" }, { status: "error", error: { type: "permission.rejected", message } });
  const comment = "The user made the following comment regarding line 3 of a.js: rename";
  newSession(database, 2, ID)(
    { type: "user", text: `see this\n${comment}`, metadata: { displayText: "see this" } },
    refused("use a tag"),
    refused("Permission denied: shell"),
    refused("This non-interactive run cannot ask the user for permission, so the request was rejected."),
    { type: "user", text: "check the build", metadata: { schedule: { id: "sch_1" } } },
  );
  const queued = { id: "msg_q", session_id: ID, type: "user", payload: { text: "then deploy" }, time_created: 1795e9 };
  await listed(box);
  insert(database, "session_inbox", queued);
  assertEquals(await shown(box, ID, "prompt", "text"), [["see this"], ["a.js: rename"], ["use a tag"], [
    "then deploy",
  ]]);
  assertEquals(await shown(box, ID, "command"), []);
});

test("opencode 2: a job runs until its notice, and a command in progress shows", async (box) => {
  const database = sampleDatabase(box, [2]);
  const add = newSession(database, 2, ID, { directory: "C:\\work" });
  const content = [text("Command moved to the background (shell ID: sh_1).\nOutput is streaming to: /logs/sh_1.out")];
  add(
    { type: "user", text: "serve" },
    tool2("shell", { command: "npm start" }, { content, metadata: { status: "running", shellID: "sh_1" } }),
    tool2("shell", { command: "make" }, { metadata: { status: "completed", timeout: true } }),
  );
  const statuses = () => shown(box, ID, "command", "text", "status", "background");
  assertEquals(await fromIndex(box, "SELECT status, output, not_posix FROM commands WHERE searched = 'npm start'"), [
    ["running", "/logs/sh_1.out", 1],
  ]);
  add({ type: "synthetic", text: "", metadata: { shellID: "sh_1", state: "cancelled" } }, {
    type: "assistant",
    content: [],
  });
  assertEquals(await statuses(), [["npm start", "killed", true], ["make", "killed", false]]);
  const { id } = database.prepare("SELECT id FROM session_message ORDER BY rowid DESC").get()!;
  const [data] = tool2("shell", { command: "sleep 9" }, { status: "running" }).content;
  insert(database, "session_part", { message_id: id, session_id: ID, ordinal: 0, time_updated: 1, data });
  assertEquals((await statuses()).at(-1)![0], "sleep 9");
});

test("opencode 2: commands keep their directory when the session moves", async (box) => {
  const [before, after] = [{ directory: "/old" }, { directory: "/work" }];
  newSession(sampleDatabase(box, [2]), 2, ID)(
    { type: "user", text: '"go on"', files: [] },
    tool2("shell", { command: "pwd" }),
    { type: "location-switched", location: after, previous: { location: before } },
    tool2("shell", { command: "pwd", workdir: "src" }),
  );
  assertEquals((await commands(box, "xr", "cwd")).slice(0, 2), [["/old"], ["/work/src"]]);
  assertEquals((await listed(box, "summary", "headless"))[0], ["go on", true]);
});
