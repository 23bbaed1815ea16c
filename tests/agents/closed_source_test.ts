// Cursor and Antigravity CLI, on files made from public descriptions of their formats.
import { assertEquals, assertMatch } from "@std/assert";
import { createHash } from "node:crypto";
import { type Sandbox, test, toLines } from "../support/sandbox.ts";
import { commands, found, listed, resumed } from "./support.ts";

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
