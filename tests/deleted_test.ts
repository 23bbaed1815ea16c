import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { delay } from "@std/async";
import { copyOf, DAY, fakeAgents, filesIn, keepPass } from "./support/archive.ts";
import { logCall } from "./support/history.ts";
import { Repo } from "./support/repository.ts";
import { parseLines, type Sandbox, test, toLines, waitFor } from "./support/sandbox.ts";
import { type ClaudeSession, claudeSession, codexSession, type SessionOptions } from "./support/sessions.ts";

const WORDS = "the merger with Initech";

/** A session that has ended, and so has a row, an audit log, a job and a kept copy. */
async function ended(box: Sandbox, options: SessionOptions = {}) {
  box.env.XMARKS_AUTOSUMMARY = "first";
  const session = claudeSession(box, options).prompt(WORDS).bash(`echo ${WORDS}`, { job: "b1" });
  await logCall(box, session, `echo ${WORDS}`, {
    tool_use_id: session.call,
    tool_response: { backgroundTaskId: "b1" },
  });
  await box.hook(session.payload("SessionEnd", { reason: "other" }));
  await box.settled();
  assert(box.exists(copyOf(session)));
  return session;
}

async function placesThatShow(box: Sandbox) {
  const commands = [["xl", "-a"], ["xf", "-a", "Initech"], ["xr"], ["xj"], ["xmarks", "complete", "--", "xg", ""]];
  const outputs = await Promise.all(commands.map(async (argv) => (await box.run(argv)).stdout));
  return commands.filter((_, at) => outputs[at].includes("Initech")).map(([name]) => name);
}

function filesThatHold(box: Sandbox, text: string) {
  const files = { ...filesIn(box, ".xmarks"), ...filesIn(box, ".cache"), ...filesIn(box, ".local") };
  return Object.keys(files).filter((path) => files[path].includes(text));
}

function ageRemovals(box: Sandbox, days: number) {
  const sightings = parseLines(box.read(".xmarks/transcripts.jsonl"));
  const aged = sightings.map((row) => row.removedAt ? { ...row, removedAt: row.removedAt - days * DAY } : row);
  box.write(".xmarks/transcripts.jsonl", toLines(aged));
  box.remove(".cache");
}

const deletedHashes = async (box: Sandbox) =>
  parseLines((await box.run(["xl", "--deleted", "--json"])).stdout).map(({ hash }) => hash);

test("a transcript that vanishes early leaves every answer, until xs rescues it", async (box) => {
  fakeAgents(box);
  const session = await ended(box);
  const original = box.read(session.path);
  assertEquals(await placesThatShow(box), ["xl", "xf", "xr", "xj", "xmarks"]);
  box.remove(session.path);
  for (const _ of ["with the index", "without it"]) {
    assertEquals([await placesThatShow(box), await deletedHashes(box)], [[], [session.hash]]);
    box.remove(".cache");
  }
  for (const argv of [["xmarks", "export"], ["xmarks", "show"], ["xg"]]) {
    const { code, stdout } = await box.run([...argv, session.hash]);
    assertEquals([code, stdout], [1, ""]);
  }
  await box.ok(["xs", session.hash]);
  assertEquals([(await placesThatShow(box)).length, await deletedHashes(box)], [5, []]);
  await box.run(["xg", session.hash]);
  assertEquals(box.read(session.path), original);
});

test("a deleted session is erased after 30 days", async (box) => {
  const session = await ended(box);
  box.remove(session.path);
  await keepPass(box);
  ageRemovals(box, 29);
  await keepPass(box);
  assertEquals(await deletedHashes(box), [session.hash]);
  ageRemovals(box, 2);
  await keepPass(box);
  assertEquals([await deletedHashes(box), filesThatHold(box, "Initech"), box.exists(copyOf(session))], [[], [], false]);
});

const SURVIVALS: Record<string, (box: Sandbox, session: ClaudeSession) => unknown> = {
  "a star": async (box, { hash, path }) => {
    await box.ok(["xs", hash]);
    box.remove(path);
  },
  "a missing home": (box) => box.remove(".claude"),
  "a home that was made anew": (box) => {
    Deno.renameSync(box.path(".claude"), box.path("moved"));
    claudeSession(box).prompt("a fresh start");
  },
  "a disk that is not mounted": (box) => {
    box.remove(".claude/projects");
    Deno.symlinkSync(box.path("absent"), box.path(".claude/projects"));
  },
};

for (const [name, lose] of Object.entries(SURVIVALS)) {
  test(`${name} is no deletion`, async (box) => {
    await lose(box, await ended(box));
    await keepPass(box);
    assertEquals([(await placesThatShow(box)).length, await deletedHashes(box)], [5, []]);
  });
}

test("a transcript that expired is no deletion, even if the retention is raised afterwards", async (box) => {
  const old = claudeSession(box, { time: Date.now() - 31 * DAY }).prompt(WORDS);
  Deno.utimeSync(old.path, new Date(old.time), new Date(old.time));
  await keepPass(box);
  box.remove(old.path);
  box.write(".claude/settings.json", '{"cleanupPeriodDays":99999}');
  assertEquals((await box.json(["xl"])).map(({ hash, kept }) => [hash, kept]), [[old.hash, true]]);
});

test("a deleted session's handoff log leaves the brief, and xd erases it with its stubs", async (box) => {
  const repo = await Repo.on(box);
  await repo.write({ tldr: "Somebody else's work" });
  for (const remove of ["rm", "xd"]) {
    const session = claudeSession(box, { dir: repo.dir }).prompt("work");
    const env = { CLAUDE_CODE_SESSION_ID: session.id };
    await box.hook(session.payload("UserPromptSubmit", { prompt: "work" }));
    const stdin = JSON.stringify({ stage: "implementation", tldr: WORDS, decisions: [`Go on with ${WORDS}`] });
    await box.ok(["xmarks", "log", "write"], { cwd: repo.dir, env, stdin });
    await box.ok(["xmarks", "log", "note", `More on ${WORDS}`], { cwd: repo.dir, env });
    await box.ok(["xl"]);
    assertStringIncludes(await repo.log("brief"), "Initech");
    if (remove === "rm") box.remove(session.path);
    else await box.ok(["xd", "-y", session.hash]);
    const brief = await repo.log("brief");
    assertEquals([brief.includes("Initech"), brief.includes("Somebody else's")], [false, true], remove);
    await box.ok(["xd", "-y", session.hash]);
    assertEquals(filesThatHold(box, "Initech"), []);
  }
});

test("xd reaches other hosts' indexes, and the next command finishes one that was interrupted", async (box) => {
  const session = await ended(box);
  await box.ok(["xf", "-a", "Initech"]);
  const [index] = filesThatHold(box, "Initech").filter((path) => path.endsWith(".db"));
  Deno.copyFileSync(box.path(index), box.path(".cache/xmarks/index-laptop.db"));
  // The lock holds xd up after it has begun.
  const lock = Deno.openSync(box.path(".xmarks/sessions.jsonl.lock"), { write: true, create: true });
  lock.lockSync(true);
  const { child, result } = box.spawn(["xd", "-y", session.hash]);
  await waitFor("xd to begin", () => Object.keys(filesIn(box, ".xmarks/pending")).some((it) => it.endsWith(".json")));
  child.kill("SIGKILL");
  await result;
  lock.close();
  await box.run(["xl"]);
  assertEquals([filesThatHold(box, "Initech"), box.exists(copyOf(session))], [[], false]);
});

test("a fork does not take over the text of a session that xd removed", async (box) => {
  const parent = claudeSession(box).prompt(WORDS).bash(`echo ${WORDS}`);
  // Only the files' ages tell which of the two is the fork.
  await delay(30);
  const fork = claudeSession(box, { time: parent.time });
  box.write(fork.path, box.read(parent.path).replaceAll(parent.id, fork.id));
  fork.prompt("a question of the fork's own");
  await box.ok(["xd", "-y", parent.hash]);
  box.remove(parent.path);
  for (const _ of ["with the index", "without it"]) {
    assertEquals(await placesThatShow(box), []);
    assertEquals(filesThatHold(box, "Initech"), []);
    assertMatch(await box.ok(["xmarks", "show", fork.hash]), /^(?![^]*Initech)[^]*fork's own/);
    box.remove(".cache");
  }
});

test("xd leaves alone another agent's session with the same id", async (box) => {
  const claude = claudeSession(box).prompt("said to Claude");
  codexSession(box, { id: claude.id }).prompt("said to Codex");
  const rows = await box.json(["xl"]);
  assertEquals(rows.map(({ tool, title, prompts }) => [tool, title, prompts]).sort(), [
    ["claude", "said to Claude", 1],
    ["codex", "said to Codex", 1],
  ]);
  assertMatch((await box.run(["xd", "-y", claude.id])).stderr, /is ambiguous/);
  await box.ok(["xs", `codex:${claude.id}`, "mine"]);
  await box.ok(["xd", "-y", `claude:${claude.id}`]);
  assertEquals((await box.json(["xl"])).map(({ tool, note }) => [tool, note]), [["codex", "mine"]]);
});
