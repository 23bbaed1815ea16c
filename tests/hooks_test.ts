import { assert, assertEquals, assertMatch } from "@std/assert";
import { fixtureJson, FIXTURES, parseLines, type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const payload = (name: string) => fixtureJson(`claude/payloads/${name}.json`);
const fields = (box: Sandbox, ...names: string[]) => box.rows().map((row) => names.map((name) => row[name]));

function withoutModel(name: string, body: (box: Sandbox) => unknown) {
  test(name, (box) => {
    box.env.XMARKS_AUTOSUMMARY = "first";
    return body(box);
  });
}

withoutModel("the first real prompt opens a private, masked row", async (box) => {
  await box.hook(payload("UserPromptSubmit.task-notification"));
  assertEquals(box.rows(), []);
  const session = claudeSession(box);
  await box.hook(session.payload("UserPromptSubmit", { prompt: `deploy with\n${TOKEN}` }));
  await box.hook(session.payload("UserPromptSubmit", { prompt: "and again" }));
  assertEquals(fields(box, "reason", "summary", "dir", "home", "config_dir_set"), [
    ["in_progress", "deploy with [redacted]", session.dir, box.path(".claude"), false],
  ]);
  const modes = [".xmarks", ".xmarks/sessions.jsonl"].map((path) => Deno.statSync(box.path(path)).mode! & 0o777);
  assertEquals(modes, [0o700, 0o600]);
});

withoutModel("the end keeps star, note and directory, and a late prompt hook does not undo it", async (box) => {
  const session = claudeSession(box).prompt("가".repeat(300)).prompt("second");
  await box.ok(["xs", session.hash, "my note"]);
  await box.hook(session.payload("SessionEnd", { reason: "clear", cwd: `${session.dir}/sub` }));
  await box.hook(session.payload("UserPromptSubmit", { prompt: "late" }));
  assertEquals(fields(box, "reason", "prompts", "starred", "note", "dir", "summary"), [
    ["clear", 2, true, "my note", session.dir, "가".repeat(200)],
  ]);
  assertMatch(await box.ok(["xg", "--print", session.hash]), /project && claude --resume/);
});

withoutModel("starring A, starting B and prompting A again loses nothing", async (box) => {
  const [a, b] = [claudeSession(box).prompt("first a"), claudeSession(box)];
  await box.ok(["xs", a.hash, "keep me"]);
  await box.hook(b.payload("UserPromptSubmit", { prompt: "first b" }));
  await box.hook(a.payload("UserPromptSubmit", { prompt: "second a" }));
  assertEquals(fields(box, "summary", "note").sort(), [["first a", "keep me"], ["first b", null]]);
});

withoutModel("empty and deleted sessions get no row", async (box) => {
  await box.hook(claudeSession(box).payload("SessionEnd", { reason: "other" }));
  await box.hook(claudeSession(box).user("<command-name>/exit</command-name>").payload("SessionEnd"));
  await box.hook(fixtureJson("codex/payloads/SessionEnd-ephemeral.json"), { agent: "codex" });
  const session = claudeSession(box).prompt("forget me");
  await box.ok(["xd", "-y", session.hash]);
  await box.hook(session.payload("UserPromptSubmit", { prompt: "more" }));
  await box.hook({ ...payload("PostToolUse.background"), session_id: session.id });
  await box.hook(session.payload("SessionEnd", { reason: "other" }));
  await box.settled();
  assertEquals([box.rows(), (await box.run(["xj"])).code], [[], 1]);
});

withoutModel("a fork's row counts only its own prompts, and Codex sessions get rows too", async (box) => {
  box.copyFixture("claude/projects", ".claude/projects");
  const id = "ca3d903f-48d6-43d4-9d34-fadd78d22131";
  const transcript_path = box.path(`.claude/projects/-home-dev-shop/${id}.jsonl`);
  await box.hook({ ...payload("SessionEnd.other"), session_id: id, transcript_path });
  await box.hook(codexSession(box).prompt("port it").payload("SessionEnd", { reason: "other" }), { agent: "codex" });
  assertEquals(fields(box, "tool", "prompts", "summary"), [["claude", 1, "try another approach"], [
    "codex",
    1,
    "port it",
  ]]);
});

withoutModel(
  "jobs are recorded however they were backgrounded, and counted once beside the transcript",
  async (box) => {
    for (const kind of ["background", "background-timeout", "background-user", "foreground", "agent"]) {
      await box.hook(payload(`PostToolUse.${kind}`));
    }
    await box.hook(payload("PostToolUseFailure"));
    const jobs = parseLines(box.read(".xmarks/jobs.jsonl"));
    assertEquals(jobs.map((job) => job.task_id), ["betul10tk", "bpao4vai6", "bl4q0omu6"]);
    assertEquals((await box.json(["xj"])).map((job) => job.status), ["unknown", "unknown", "unknown"]);
    assertMatch(await box.ok(["xj", "-l", "listening"]), /Output: .*betul10tk\.output/);
    box.copyFixture("claude/projects", ".claude/projects");
    assertEquals((await box.json(["xj"])).length, 5);
  },
);

withoutModel("an open session is marked, and its unfinished job is running", async (box) => {
  const session = claudeSession(box).prompt("serve").bash(`API_TOKEN=${TOKEN} npm start`, { job: "b1" }).open();
  assertMatch(await box.ok(["xl"]), /serve +1 +open\n/);
  assertMatch(await box.ok(["xj"]), /running +- +API_TOKEN=\[redacted\] npm start/);
  box.write(
    `.claude/sessions/${Deno.pid}.json`,
    JSON.stringify({ pid: Deno.pid, procStart: "1", sessionId: session.id }),
  );
  assertEquals((await box.json(["xl"]))[0].live, false, "another process has the number now");
});

withoutModel("every sample payload, and any nonsense, exits 0 in silence", async (box) => {
  for (const agent of ["claude", "codex"]) {
    const names = Array.from(Deno.readDirSync(`${FIXTURES}/${agent}/payloads`), ({ name }) => name);
    for (const name of names) {
      assertEquals(await box.hook(fixtureJson(`${agent}/payloads/${name}`), { agent }), "", name);
    }
  }
  await box.settled();
  assert(!box.exists(".xmarks/hook.log"));
  for (const stdin of ["", "{", "null", '{"session_id":7}']) assertEquals(await box.ok(["xmarks-hook"], { stdin }), "");
  assertEquals(await box.ok(["xmarks-hook", "nobody"], { stdin: "{}" }), "");
  assertEquals(await box.hook(payload("UserPromptSubmit.typed"), { env: { HOME: undefined } }), "");
  assertMatch(box.read(".xmarks/hook.log"), /not a JSON object[^]*"nobody" is not a known agent/);

  box.write(".xmarks/hook.log", "x".repeat(40_000));
  await box.ok(["xmarks-hook"]);
  assert(box.read(".xmarks/hook.log").length < 200);
});

withoutModel("XMARKS_IN_HOOK and Cursor's payloads record nothing; a broken config stops nothing", async (box) => {
  const typed = payload("UserPromptSubmit.typed");
  await box.hook(typed, { env: { XMARKS_IN_HOOK: "1" } });
  await box.hook({ ...typed, cursor_version: "2.1" });
  assertEquals(box.rows(), []);
  box.write(".config/xmarks/config.jsonc", "{ oops");
  await box.hook(typed);
  assertEquals(box.rows().length, 1);
});

withoutModel("a hook works from a deleted directory", async (box) => {
  const script = "mkdir gone; cd gone; rmdir ../gone; xmarks-hook";
  const { code } = await box.run(["bash", "-c", script], { stdin: JSON.stringify(payload("UserPromptSubmit.typed")) });
  assertEquals([code, box.rows().length], [0, 1]);
});
