import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const stars = async (box: Sandbox) => (await box.json(["xl", "-s"])).map((row) => [row.session_id, row.note]);

test("a note stars or edits; no note toggles and prints what it clears", async (box) => {
  const { id, hash } = claudeSession(box, { home: ".claude-work" }).prompt("a").prompt("b");
  assertEquals(await box.ok(["xs", hash, "first", "007"]), `starred ${hash} → ${id}  [claude/work]  (~/project)\n`);
  await box.ok(["xs", hash, "better note"]);
  assertEquals(await stars(box), [[id, "better note"]]);
  assertMatch(await box.ok(["xs", hash]), new RegExp(`^unstarred ${hash}.*better note`));
  assertEquals(box.rows().map((row) => [row.starred, row.note, row.prompts]), [[false, null, 2]]);
});

test("a first word is a hash only if it surely is one", async (box) => {
  claudeSession(box, { id: "add12345-0000", dir: "elsewhere" }).prompt("unrelated");
  claudeSession(box, { time: Date.now() - 9e6 }).prompt("older");
  const newest = claudeSession(box).prompt("newest");
  const here = { cwd: newest.dir };
  await box.ok(["xs", "--help"], here);
  for (const mistyped of ["add124", "add1"]) {
    const { code, stderr } = await box.run(["xs", mistyped, "note"], here);
    assertEquals([code, stderr.includes("xs -- ")], [1, true]);
  }
  assertEquals(await stars(box), []);
  await box.ok(["xs", "add", "retry", "logic"], here);
  assertEquals(await stars(box), [[newest.id, "add retry logic"]]);
  await box.ok(["xs", "--", "add123", "-x"], here);
  assertEquals(await stars(box), [[newest.id, "add123 -x"]]);
  assertMatch((await box.run(["xs", "note"])).stderr, /no session ran in ~/);
});

test("inside a session every word is note, even before there is a transcript", async (box) => {
  const other = claudeSession(box).prompt("other");
  const dir = box.mkdir("q'\"\\\t\nx");
  const inside = { cwd: dir, env: { CLAUDE_CODE_SESSION_ID: "fresh-id", CLAUDE_CONFIG_DIR: box.path(".claude") } };
  assertEquals((await box.run(["xq"], inside)).code, 1);
  await box.ok(["xs", other.hash, "too"], inside);
  assertEquals(box.rows().map((row) => [row.session_id, row.note, row.dir, row.config_dir_set]), [[
    "fresh-id",
    `${other.hash} too`,
    dir,
    true,
  ]]);
  assertMatch(await box.ok(["xq"], inside), /:\n {2}fresh- {2}\(.* too\)\n$/);

  const codex = codexSession(box).prompt("inner");
  await box.ok(["xs"], { env: { CODEX_SESSION_ID: codex.id, CODEX_THREAD_ID: "a-subagent" } });
  assertStringIncludes(await box.ok(["xq"], { cwd: codex.dir }), `  ${codex.hash}  (inner)`);
  const { code, stdout } = await box.run(["xq"]);
  assertEquals([code, stdout], [1, "no starred sessions in ~\n"]);
});

test("colliding hashes grow, and an ambiguous one lists the candidates and does nothing", async (box) => {
  for (const id of ["a1b2c3d4-1", "a1b2c3e5-2"]) claudeSession(box, { id }).prompt(id);
  for (const id of ["01a2d66c-1-1abcdef", "01a2d66c-2-2abcdef"]) codexSession(box, { id }).prompt(id);
  const hashes = async () => (await box.json(["xl"])).map((row) => row.hash).sort();
  assertEquals(await hashes(), ["1abcdef", "2abcdef", "a1b2c3d", "a1b2c3e"]);
  for (const command of [["xg", "a1b2c3"], ["xs", "abcdef"], ["xd", "-y", "01a2d66c"]]) {
    const { code, stderr } = await box.run(command);
    assertEquals([code, /ambiguous.*(\n {2}\w{7} .*){2}/.test(stderr)], [1, true], stderr);
  }
  assertStringIncludes(await box.ok(["xg", "--print", "01a2d66c-2"]), "resume 01a2d66c-2-2abcdef");
  await box.ok(["xd", "-y", "a1b2c3d"]);
  assertEquals(await hashes(), ["1abcdef", "2abcdef", "a1b2c3"]);
});

test("xd asks, erases every trace but the transcript, and only xs brings the session back", async (box) => {
  const session = claudeSession(box).prompt("the xylophone plan").bash("xylophone --serve", { job: "b1" });
  const call = { tool_name: "Bash", tool_input: { command: "xylophone --serve", run_in_background: true } };
  await box.hook(session.payload("PostToolUse", call));
  await box.ok(["xs", session.hash, "xylophone note"]);
  await box.ok(["xf", "-a", "xylophone"]);
  const refused = await box.run(["xd", session.hash], { stdin: "n\n" });
  assertEquals([refused.code, /\[y\/N\][^]*aborted/.test(refused.stdout), box.rows().length], [1, true, 1]);

  assertMatch(await box.ok(["xd", session.hash], { stdin: "YES\n" }), /transcript stays/);
  const holders = () => box.ok(["grep", "-rla", "xylophone", box.home]);
  assertEquals(await holders(), `${session.path}\n`);
  assertEquals(await box.ok(["find", ".", "-path", "*archive/*", "-type", "f", "-size", "+0"]), "");
  session.prompt("xylophone again");
  assertEquals((await box.run(["xf", "-a", "xylophone"])).code, 1);
  await box.ok(["xmarks", "reindex"]);
  assertEquals(await holders(), `${session.path}\n`);

  await box.ok(["xs", session.hash]);
  assert((await box.json(["xf", "xylophone"]))[0].matches === 2);
});

test("a replaced or cleared note is printed, and stays among the earlier notes", async (box) => {
  const { hash } = claudeSession(box).prompt("work");
  await box.ok(["xs", hash, "first thoughts"]);
  assertStringIncludes(await box.ok(["xs", hash, "second thoughts"]), "replaced note: first thoughts");
  assertStringIncludes(await box.ok(["xs", hash]), "cleared note: second thoughts");
  assertMatch(await box.ok(["xl", "-l"]), /first thoughts[^]*second thoughts|second thoughts[^]*first thoughts/);
});

test("inside an agent that does not name its session, only that agent's sessions count", async (box) => {
  box.copyFixture("gemini/home/.gemini", ".gemini");
  await box.ok(["sh", "-c", `grep -rl /home/dev .gemini | xargs sed -i 's#/home/dev#${box.home}#g'`]);
  claudeSession(box, { dir: "api", time: Date.now() + 86_400_000 }).prompt("the newest here");
  assertStringIncludes(await box.ok(["xs", "why"], { cwd: "api", env: { GEMINI_CLI: "1" } }), "[gemini/default]");
  const { code, stderr } = await box.run(["xs", "why"], { cwd: "api", env: { OPENCODE: "1" } });
  assertEquals([code, stderr.includes("opencode has recorded no session")], [1, true]);
});

test("fewer than four characters are a word, not the start of an id", async (box) => {
  claudeSession(box, { id: "e2e11111-0000-4000-8000-000000000000" }).prompt("unrelated");
  const meant = claudeSession(box).prompt("mend the e2e tests");
  const { stdout } = await box.run(["xg", "--print", "e2e"]);
  assertEquals([stdout.includes(meant.hash), stdout.includes("e2e111")], [true, false]);
  assertStringIncludes(await box.ok(["xg", "--print", "e2e1"]), "e2e11111");
});

test("files that root creates in a user's home belong to that user", async (box) => {
  const session = claudeSession(box).prompt("work").bash("make");
  // For anyone else the files are their own anyway.
  const owner = Deno.uid() === 0 ? "4321" : String(Deno.uid());
  await box.ok(["chown", "-R", owner, box.home]);
  box.env.SHELL = "/bin/zsh";
  await box.hook(session.payload("PostToolUse", { tool_name: "Bash", tool_input: { command: "make" } }));
  await box.ok(["xs", session.hash, "a note"]);
  await box.hook(session.payload("SessionEnd"), { env: { XMARKS_AUTOSUMMARY: "first" } });
  await box.settled();
  assertStringIncludes(box.read(".zsh_history"), "make");
  assertEquals(await box.ok(["find", ".", "!", "-uid", owner]), "");
});

test("xd takes several hashes, asks once, and deletes none if one is wrong", async (box) => {
  const [first, second, third] = ["one", "two", "three"].map((text) => claudeSession(box).prompt(text).hash);
  const left = async () => (await box.json(["xl"])).length;
  assertEquals((await box.run(["xd", "-y", first, "nosuch"])).code, 1);
  assertEquals((await box.run(["xd", first, second], { stdin: "n\n" })).code, 1);
  assertEquals(await left(), 3);
  const said = await box.ok(["xd", first, second, first], { stdin: "y\n" });
  assertMatch(said, /\(one\)\n.*\(two\)\ndelete these 2 sessions\?.*\ndeleted .*\ndeleted .*\n$/);
  assertEquals(await left(), 1);
  assertMatch(await box.ok(["xd", "-y", first, third]), /was deleted already.*\ndeleted /);
});
