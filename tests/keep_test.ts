import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import {
  bytesOf,
  copyOf,
  DAY,
  fakeAgents,
  filesIn,
  flipByte,
  keepPass,
  noise,
  textOfBundle,
} from "./support/archive.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession, type SessionOptions } from "./support/sessions.ts";

const CONFIG = ".config/xmarks/config.jsonc";
const idle = (box: Sandbox, days: number, options: SessionOptions = {}) =>
  claudeSession(box, { time: Date.now() - days * DAY, ...options }).prompt(`idle for ${days} days`);
const keptOf = (box: Sandbox, sessions: { id: string }[]) => sessions.map((session) => box.exists(copyOf(session)));

function ageSupersededCopies(box: Sandbox, days: number) {
  for (const path of Object.keys(filesIn(box, ".xmarks/archive"))) {
    const aged = path.replace(/(?<=\.superseded\.)\d+$/, (time) => String(Number(time) - days * DAY));
    Deno.renameSync(box.path(path), box.path(aged));
  }
}

async function starred(box: Sandbox) {
  fakeAgents(box);
  const session = claudeSession(box).prompt("first words").reply(noise(4));
  await box.ok(["xs", session.hash, "a note"]);
  return session;
}

test("starred samples answer alike from the archive alone, and come back byte for byte", async (box) => {
  fakeAgents(box);
  box.copyFixture("claude/projects", ".claude/projects");
  box.copyFixture("codex/home", ".codex");
  const listed = await box.json(["xl", "-a"]);
  for (const { hash } of listed) await box.ok(["xs", hash]);
  const answers = () =>
    Promise.all([["xl", "-a"], ["xf", "-a", "e"], ["xr", "-n", "999"]].map(async (argv) => {
      return (await box.json(argv)).map((row) => ({ ...row, transcript: undefined }));
    }));
  const before = await answers();
  const transcripts = () => ({ ...filesIn(box, ".claude/projects"), ...filesIn(box, ".codex/sessions") });
  const files = transcripts();
  for (const folder of [".claude", ".codex"]) box.remove(folder);
  assertEquals(await answers(), before);
  box.remove(".cache");
  assertEquals(await answers(), before);

  for (const { hash } of listed) assertEquals((await box.run(["xg", hash, "--dir", box.home])).code, 0);
  const byName = (all: Record<string, string>) =>
    Object.fromEntries(Object.entries(all).map(([path, text]) => [path.replace(/projects\/[^/]+/, ""), text]));
  assertEquals(byName(transcripts()), byName(files));
});

test("xg restores a deleted session with a fresh time and private modes, and --print does not", async (box) => {
  const session = await starred(box);
  const original = bytesOf(box, session.path);
  box.remove(".claude");
  const printed = await box.run(["xg", "--print", session.hash]);
  assertStringIncludes(printed.stdout, `claude --resume ${session.id}`);
  assert(!box.exists(".claude"));

  const start = Date.now();
  const { stdout, stderr } = await box.run(["xg", session.hash]);
  assertEquals(stdout, `${session.dir}\nclaude\n--resume\n${session.id}\n`);
  assertStringIncludes(stderr, "restored 1 file");
  assertEquals(bytesOf(box, session.path), original);
  assert(Deno.statSync(session.path).mtime!.getTime() > start - 5000);
  const modes = [session.path, copyOf(session), ".xmarks/archive"].map((path) => Deno.statSync(box.path(path)).mode!);
  assertEquals(modes.map((mode) => mode & 0o777), [0o600, 0o600, 0o700]);
});

test("a starred session is kept again when it has grown, with files that the agent has let expire", async (box) => {
  const session = await starred(box);
  box.write(".claude/settings.json", '{"cleanupPeriodDays":0}');
  const result = box.write(session.path.replace(".jsonl", "/tool-results/a.txt"), "a long result");
  await keepPass(box);
  box.remove(result);
  const grown = bytesOf(box, session.prompt("later words").path);
  await box.hook(session.payload("SessionEnd", { reason: "other" }), { env: { XMARKS_AUTOSUMMARY: "first" } });
  await box.settled();
  box.remove(".claude");
  await box.run(["xg", session.hash]);
  assertEquals([bytesOf(box, session.path), box.read(result)], [grown, "a long result"]);
});

test("the agent's file wins over the kept copy, which xg --restore brings back for 30 days", async (box) => {
  fakeAgents(box);
  const session = claudeSession(box).prompt("first words").reply("the launch is on the ninth").prompt("last words");
  await box.ok(["xs", session.hash]);
  const original = box.read(session.path);
  for (const edited of [original.replace("on the ninth", "soon"), original.split(/(?<=\n)/)[0]]) {
    box.write(session.path, edited);
    const bundle = (await box.run(["xmarks", "export", "--exact", session.id])).bytes;
    assert(!(await textOfBundle(box, bundle)).includes("ninth"));
    await box.run(["xg", session.hash]);
    assertEquals(box.read(session.path), edited);
    box.remove(session.path);
    await box.run(["xg", session.hash]);
    assertEquals(box.read(session.path), edited);
    assertEquals((await box.run(["xg", "--restore", session.hash])).code, 0);
    assertEquals(box.read(session.path), original);
  }
  ageSupersededCopies(box, 29);
  await keepPass(box);
  assert(Object.keys(filesIn(box, ".xmarks/archive")).length > 1);
  ageSupersededCopies(box, 2);
  await keepPass(box);
  assertEquals(Object.keys(filesIn(box, ".xmarks/archive")), [copyOf(session)]);
  assertMatch((await box.run(["xg", "--restore", session.hash])).stderr, /has no earlier copy/);
});

test("a copy is never erased in favour of a transcript that a crash tore", async (box) => {
  const session = await starred(box);
  const original = box.read(session.path);
  for (const torn of [original.slice(0, 500), "\0".repeat(original.length), ""]) {
    box.write(session.path, torn);
    await keepPass(box);
    ageSupersededCopies(box, 31);
    await keepPass(box);
    await box.run(["xg", "--restore", session.hash]);
    assertEquals(box.read(session.path), original);
  }
});

test("when a session goes on without its earlier text, the earlier copy is set aside, until xd", async (box) => {
  const session = await starred(box);
  const earlier = Object.values(filesIn(box, ".xmarks/archive"));
  box.remove(session.path);
  session.prompt("a new start");
  await keepPass(box);
  const copies = Object.values(filesIn(box, ".xmarks/archive"));
  assertEquals([copies.length, copies.includes(earlier[0])], [2, true]);

  box.remove(session.path);
  assertStringIncludes(await box.ok(["xd", "-y", session.hash]), "the last");
  assertEquals(filesIn(box, ".xmarks/archive"), {});
  assert(!Object.values(filesIn(box, ".cache")).join().includes("a new start"));
});

test("a damaged copy is reported and never restored, and is made anew while the transcript exists", async (box) => {
  const session = await starred(box);
  const original = box.read(session.path);
  const size = bytesOf(box, copyOf(session)).length;
  const damages = [3, 30, 1000, size - 5].map((at) => () => flipByte(box, copyOf(session), at));
  for (const damage of [...damages, () => Deno.truncateSync(box.path(copyOf(session)), size - 600)]) {
    damage();
    box.remove(session.path);
    box.remove(".cache");
    const { code, stdout, stderr } = await box.run(["xg", session.hash]);
    assertEquals([code, stdout, filesIn(box, ".claude")], [1, "", {}]);
    assertMatch(stderr, /kept copy .* is damaged/);
    assertMatch((await box.run(["xmarks", "doctor"])).stdout, /kept copy .* is damaged/);

    box.write(session.path, original);
    await keepPass(box);
    box.remove(session.path);
    assertEquals((await box.run(["xg", session.hash])).code, 0);
    assertEquals(box.read(session.path), original);
  }
});

test("interactive sessions of an agent that expires them are kept, and no others", async (box) => {
  const old = { time: Date.now() - 20 * DAY };
  const sessions = [
    idle(box, 15),
    idle(box, 0).open(),
    idle(box, 20, { headless: true }),
    codexSession(box, old).prompt("x"),
  ];
  await box.hook(sessions[1].payload("SessionStart", { source: "startup" }));
  await box.settled();
  assertEquals(keptOf(box, sessions), [true, false, false, false]);
  box.remove(".claude");
  const listed = await box.json(["xl", "-a", "--agent", "claude"]);
  assertEquals(listed.map((row) => [row.title, row.kept, row.transcript]), [["idle for 15 days", true, null]]);
});

test("a session is kept when it ends", async (box) => {
  const session = claudeSession(box, { time: Date.now() }).prompt("just now");
  await box.hook(session.payload("SessionEnd", { reason: "other" }), { env: { XMARKS_AUTOSUMMARY: "first" } });
  await box.settled();
  assertEquals(keptOf(box, [session]), [true]);
});

test("the keep setting and the agent's retention decide what is kept", async (box) => {
  const cases: [string, number, boolean[]][] = [
    ["{}", 30, [true, true, true]],
    ["{}", 10, [true, false, false]],
    ['{"keep":"all"}', 10, [true, true, true]],
    ["{}", 95, [true, true, false]],
    ["{}", 99999, [true, false, false]],
    ['{"keep":"starred"}', 30, [true, false, false]],
    ['{"keep":"none"}', 30, [false, false, false]],
    ['{"keep":"nothing"}', 30, [true, false, false]],
  ];
  for (const [config, cleanupPeriodDays, expected] of cases) {
    box.write(CONFIG, config);
    box.write(".claude/settings.json", `\ufeff${JSON.stringify({ cleanupPeriodDays })}\r\n`);
    const sessions = [idle(box, 1), idle(box, 6), idle(box, 4)];
    await box.run(["xs", sessions[0].hash]);
    await keepPass(box);
    assertEquals(keptOf(box, sessions), expected, `${config} ${cleanupPeriodDays}`);
    box.remove(".claude");
  }
});

test("without hooks, xl says how many sessions expire within a week", async (box) => {
  for (const days of [1, 22, 24, 29]) idle(box, days);
  idle(box, 25, { headless: true });
  assertMatch(await box.ok(["xl"]), /\b2 sessions expire within a week/);
  box.write(".claude/settings.json", '{"cleanupPeriodDays":365}');
  assert(!(await box.ok(["xl"])).includes("expire"));
  box.remove(".claude/settings.json");
  await box.ok(["xmarks", "setup", "--yes", "--hooks-only"]);
  assert(!(await box.ok(["xl"])).includes("expire"));
});

test("a transcript in an unknown format is kept, counted and named", async (box) => {
  const session = claudeSession(box);
  for (let nth = 0; nth < 30; nth++) session.raw({ type: "turn-v9", sessionId: session.id, says: `words ${nth}` });
  claudeSession(box).raw({ type: "mode", mode: "normal" });
  assertStringIncludes((await box.run(["xl"])).stderr, "1 transcript in an unknown format");
  const { stdout } = await box.run(["xmarks", "doctor"]);
  assertStringIncludes(stdout, session.id);
  assert(!/\b(remove|delete)\b/.test(stdout), stdout);
  await keepPass(box);
  assertEquals(keptOf(box, [session]), [true]);
});

test("unstarring removes a copy only if the agent still has all of it", async (box) => {
  box.write(CONFIG, '{"keep":"starred"}');
  const [spare, last, cut] = [await starred(box), await starred(box), await starred(box)];
  box.remove(last.path);
  Deno.truncateSync(cut.path, 500);
  for (const { hash } of [spare, last, cut]) await box.ok(["xs", hash]);
  assertEquals(keptOf(box, [spare, last, cut]), [false, true, true]);
});

test("a very large session is kept by the background job, which leaves idle sessions alone", async (box) => {
  const [large, other] = [idle(box, 1), idle(box, 20)];
  large.raw({ type: "file-history-snapshot", text: "x".repeat(17 * 2 ** 20) });
  await box.ok(["xs", large.hash]);
  await box.settled();
  assertEquals(keptOf(box, [large, other]), [true, false]);
});

test("prune removes old unstarred copies for good, and never a star's", async (box) => {
  const [old, expired, star, torn, newer] = [90, 91, 92, 93, 20].map((days) => idle(box, days));
  const all = [old, expired, star, torn, newer];
  await box.ok(["xs", star.hash]);
  await keepPass(box);
  box.remove(expired.path);
  box.append(".xmarks/sessions.jsonl", `{"session_id":"${torn.id}","starred":tr\n`);
  const prune = (...flags: string[]) => box.run(["xmarks", "prune", ...flags]);
  assertEquals([(await prune()).code, (await prune("--older-than", "soon")).code], [2, 2]);
  assertStringIncludes((await prune("--older-than", "60d", "--dry-run")).stdout, expired.hash);
  assertEquals(keptOf(box, all), [true, true, true, true, true]);

  const unasked = await prune("--older-than", "60d");
  assertMatch(unasked.stdout, /last message before \d{4}-\d\d-\d\d .*\n.*-y removes/);
  assertMatch((await prune("--older-than", "6m", "-y")).stderr, /would mean minutes; for months write 6mo/);
  assertEquals([unasked.code, keptOf(box, all)], [1, [true, true, true, true, true]]);

  assertMatch(
    (await prune("--older-than", "60d", "-y")).stdout,
    /^removed 2 kept sessions \(\d+ kB; 1 with no other copy\)/,
  );
  await keepPass(box);
  assertEquals(keptOf(box, all), [false, false, true, true, true]);
  assert(box.exists(old.path));
  assert(!(await box.run(["xl", "-a"])).stdout.includes(expired.hash));
  old.prompt("taken up again");
  await keepPass(box);
  assert(box.exists(copyOf(old)));
});

test("prune spares a star's copy even when it cannot see sessions.jsonl", async (box) => {
  const session = idle(box, 90);
  await box.ok(["xs", session.hash]);
  box.remove(".xmarks/sessions.jsonl");
  await box.ok(["xmarks", "prune", "--older-than=1d", "-y"]);
  assertEquals(keptOf(box, [session]), [true]);
});

test("a Codex fork is kept with its ancestors and subagents, also when they are compressed", async (box) => {
  fakeAgents(box);
  const root = codexSession(box).prompt("in the root");
  const parent = codexSession(box, {}, { history_base: { thread_id: root.id } }).prompt("in the parent");
  const fork = codexSession(box, {}, { history_base: { thread_id: parent.id } }).prompt("in the fork");
  const helper = codexSession(box, {}, { session_id: fork.id, source: { subagent: {} } }).bash("echo from-below");
  const files = filesIn(box, ".codex");
  codexSession(box).prompt("unrelated");
  await box.ok(["zstd", "-q", "--rm", parent.path, fork.path]);
  await box.ok(["xs", fork.hash]);
  box.remove(root.path);
  await box.run(["xg", fork.hash]);
  assertEquals([root, parent, fork, helper].map(({ path }) => box.exists(path)), [true, false, false, true]);

  box.remove(".codex");
  box.remove(".cache");
  assertEquals((await box.json(["xf", "in the"])).map(({ match }) => match), ["in the fork"]);
  assertEquals((await box.json(["xr", "from-below"])).map(({ hash }) => hash), [fork.hash]);
  await box.run(["xg", fork.hash]);
  assertEquals(filesIn(box, ".codex"), files);
});

test("resuming a fork does not bring back an ancestor that the user deleted", async (box) => {
  fakeAgents(box);
  const parent = codexSession(box).prompt("in the parent");
  const fork = codexSession(box, {}, { history_base: { thread_id: parent.id } }).prompt("in the fork");
  await box.hook(parent.payload("SessionEnd"), { agent: "codex" });
  await box.ok(["xs", fork.hash]);
  await box.settled();
  box.remove(parent.path);
  await box.run(["xg", fork.hash]);
  assertEquals([box.exists(parent.path), (await box.json(["xl"])).map(({ hash }) => hash)], [true, [fork.hash]]);
});

test("a transcript that Claude Code moved to another project's folder is kept and restored once", async (box) => {
  const session = await starred(box);
  const moved = box.write(`.claude/projects/-elsewhere/${session.id}.jsonl`, box.read(session.prompt("on").path));
  box.remove(session.path);
  await box.ok(["xg", session.hash]);
  await keepPass(box);
  box.remove(".claude");
  await box.run(["xg", session.hash]);
  assertEquals(Object.keys(filesIn(box, ".claude")).map((path) => box.path(path)), [moved]);
});

test("prune removes a copy that was set aside, also when no other is left", async (box) => {
  box.write(CONFIG, '{"keep":"starred"}');
  const session = claudeSession(box).prompt("work");
  await box.ok(["xs", session.hash]);
  box.write(`${copyOf(session)}.1`, bytesOf(box, copyOf(session)));
  await box.ok(["xs", session.hash]);
  assert(!box.exists(copyOf(session)));
  assertStringIncludes(await box.ok(["xmarks", "prune", "--older-than=0d", "-y"]), "removed 1 kept session");
  assert(!box.exists(`${copyOf(session)}.1`));
});

test("unstarring leaves a copy that holds more than the agent's files did when it was last made", async (box) => {
  const session = claudeSession(box).prompt("one");
  const start = box.read(session.path);
  await box.ok(["xs", session.prompt("two").hash]);
  box.write(session.path, start);
  await keepPass(box);
  await box.ok(["xs", session.hash]);
  assert(box.exists(copyOf(session)));
});
