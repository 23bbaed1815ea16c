import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { BIN, type Sandbox, test } from "./support/sandbox.ts";
import { cloneAt, filesIn, noise } from "./support/archive.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";
import { foundIn, holds, listed, machines, sync, wayInto } from "./support/sync.ts";
import { Terminal } from "./support/terminal.ts";

const stored = (box: Sandbox) =>
  Object.entries(filesIn(box, ".")).filter(([path]) => !path.startsWith("./.cache") && !path.endsWith(".lock")).sort();

async function fails(box: Sandbox, args: string[], cause: RegExp, code = 1) {
  const result = await box.run(["xmarks", "sync", ...args]);
  assertMatch(result.stderr, cause);
  assertEquals(result.code, code);
}

/** A way into a home in which what goes there, and what comes back, passes through a command. */
const through = (box: Sandbox, into: Sandbox, { there = "cat", back = "cat" }) =>
  box.fake("relay", `${there} | ${wayInto(into)} "$@" | { ${back}; }`);

test("a filter holds whoever begins the sync, and through a machine in the middle", async (box) => {
  const { a, b, c } = machines(box);
  const dir = await cloneAt(a, "shop", "git@example.com:team/shop.git");
  const work = claudeSession(a, { home: ".claude-work", dir }).prompt("the merger");
  claudeSession(a).prompt("my hobby");
  await a.ok(["xmarks", "log", "init"], { cwd: dir });
  const env = { CLAUDE_CODE_SESSION_ID: work.id };
  await a.ok(["xmarks", "log", "write"], { cwd: dir, env, stdin: '{"stage":"design","tldr":"planned the merger"}' });
  await sync(a, "c");
  assertStringIncludes(
    await sync(a, "b", "--account", "default"),
    "b (only --account default): received nothing; sent 1 session",
  );
  await sync(a, "b", "--since", "1w");
  await sync(a);
  await sync(b, "a");
  claudeSession(c, { home: ".claude-other" }).prompt("held only on c");
  await a.ok(["xs", work.hash, "about the merger"]);
  assertMatch(await sync(c, "b"), /keep back 1 session/);
  await sync(b, "c");
  await sync(a, "b", "--forget");
  await sync(b, "a");
  assertEquals([await holds(b, "merger"), await holds(b, work.id), await holds(c, "planned the merger")], [
    false,
    false,
    true,
  ]);
  assertEquals((await listed(b)).map(({ title }) => title).sort(), ["held only on c", "my hobby"]);

  assertStringIncludes(await sync(a, "b", "--all"), "1 session of claude/work");
  assertEquals([await foundIn(b, "merger"), await holds(b, "planned the merger")], [[work.id], true]);
});

test("a session that leaves a filter by losing its star or being deleted does so on both sides", async (box) => {
  const { a, b } = machines(box);
  const [one, two, never] = ["one", "two", "never sent"].map((text) => claudeSession(a).prompt(text));
  for (const { hash } of [one, two]) await a.ok(["xs", hash]);
  await sync(a, "b", "-s");
  await a.ok(["xs", one.hash]);
  await a.ok(["xd", "-y", two.hash, never.hash]);
  await sync(a);
  assertEquals([(await listed(b)).map(({ title, starred }) => [title, starred]), await holds(b, never.id)], [[[
    "one",
    false,
  ]], false]);
});

test("a Codex fork takes its ancestor along, unless that is deleted", async (box) => {
  const { a, b, c } = machines(box);
  const parent = codexSession(a).prompt("the parent's words");
  const fork = codexSession(a, {}, { forked_from_id: parent.id, history_base: { thread_id: parent.id } }).prompt(
    "the fork's",
  );
  await sync(a, "b");
  parent.prompt("the parent went on");
  await sync(a);
  await b.run(["xg", fork.hash, "--dir", b.home]);
  assertEquals(Object.values(filesIn(b, ".codex")).sort(), Object.values(filesIn(a, ".codex")).sort());
  await a.ok(["xd", "-y", parent.hash]);
  assertStringIncludes(await sync(a, "c"), "cannot be resumed");
  assertEquals([await holds(c, "parent's words"), await foundIn(c, "fork's")], [false, [fork.id]]);
});

test("a dry run changes nothing, and a pull is no consent to send", async (box) => {
  const { a, b } = machines(box);
  const [mine, theirs] = [claudeSession(a).prompt("mine"), codexSession(b).prompt("theirs")];
  const before = [stored(a), stored(b)];
  assertMatch(
    await sync(a, "b", "--dry-run"),
    new RegExp(`would receive 1 session.*${theirs.hash} +theirs.*would send 1 session.*${mine.hash} +mine`, "s"),
  );
  assertEquals([stored(a), stored(b)], before);
  await sync(a, "b", "--pull");
  assertStringIncludes(await sync(a), "nothing is sent there until");
  assertEquals([(await listed(a)).length, await holds(b, mine.id)], [2, false]);
  codexSession(b).prompt("later");
  await sync(a, "b", "--push");
  assertEquals([(await listed(a)).length, (await listed(b)).length], [2, 3]);
});

test("on a terminal the first sync asks, and later ones do not", async (box) => {
  const { a, b } = machines(box);
  const { id } = claudeSession(a).prompt("mine");
  const terminal = await Terminal.open(a, ["sh", "-c", "xmarks sync b; xmarks sync; xmarks sync b; xmarks sync b"]);
  await terminal.shows(/exact and unmasked.*1 session of claude\/default.*Go ahead\?/s);
  await terminal.enter("n");
  await terminal.shows(/no host is remembered.*Go ahead\?/s);
  assertEquals(await holds(b, id), false);
  await terminal.enter("y");
  await terminal.shows(/sent 1 session.*up to date/s);
});

test("a bare sync does all hosts, also those behind --via, and goes on after one that fails", async (box) => {
  const { a, b, c } = machines(box);
  await sync(a, "b");
  await sync(a, "--via", wayInto(c));
  const { id } = claudeSession(c).prompt("from the last host");
  await sync(a);
  assertEquals(await foundIn(b, "last host"), [id]);
  a.fake("ssh", "echo 'ssh: connect to host b: No route to host' >&2; exit 255");
  claudeSession(a).prompt("later");
  await fails(a, [], /^xmarks sync: b: xmarks did not answer \(ssh: connect to host b: No route/);
  assertEquals((await listed(c)).length, 2);
});

test("a host name cannot be an option or a command", async (box) => {
  machines(box);
  await fails(box, ["--", "-oProxyCommand=true"], /cannot be a host/, 2);
  await fails(box, ["b c"], /cannot be a host/, 2);
  assert(!box.exists(`${box.root}/ssh.log`));
  await fails(box, ["x;>made"], /Could not resolve hostname x;>made/);
  assertEquals([box.exists("made"), box.exists(".xmarks/sync/hosts.json")], [false, false]);
});

test("xmarks is found off the PATH, after whatever a login script prints", async (box) => {
  const { a, b } = machines(box);
  const { id } = claudeSession(b).prompt("theirs");
  Deno.symlinkSync(BIN, `${b.mkdir(".local")}/bin`);
  a.fake(
    "ssh",
    `shift; printf 'Welcome! \\377\\nxmarks-sync'; echo noise >&2; exec ${wayInto(b)} PATH=/usr/bin:/bin sh -c "$*"`,
  );
  await sync(a, "b");
  assertEquals(await foundIn(a, "theirs"), [id]);
  b.remove(".local/bin");
  await fails(a, [], /did not answer .*xmarks.*not found/);
});

test("another version, and the same home, give a clear error", async (box) => {
  const { a, b } = machines(box);
  b.fake("xmarks", "echo xmarks-sync 2 9.0.0; cat >/dev/null");
  await fails(a, ["b"], /it has xmarks 9.0.0, which cannot sync/);
  b.fake("xmarks", `echo 'xmarks: unknown command "sync"' >&2; exit 2`);
  await fails(a, ["b"], /unknown command.*a version of xmarks that can sync/);
  await fails(a, ["a"], /this same home/);
});

test("a cut or damaged connection loses nothing, and the next sync goes on from there", async (box) => {
  const { a, b } = machines(box);
  for (const each of [a, a, a, b, b, b]) claudeSession(each).prompt("words").reply(noise(100));
  const via = (ends: object, ...flags: string[]) => ["b", "--via", through(a, b, ends), ...flags];
  const upTo = (bytes: number) => `dd bs=1 count=${bytes} status=none`;
  await fails(
    a,
    via({ back: `${upTo(20_000)}; ${upTo(1)} | tr '\\0-\\377' '\\1-\\377\\0'; cat` }, "--pull"),
    /cannot take|damaged|cut/,
  );
  await fails(a, via({ there: upTo(120_000) }), /the connection was cut.*nothing is lost/);
  assertEquals([(await foundIn(a, "words")).length, (await foundIn(b, "words")).length], [6, 4]);
  assertMatch(await sync(a, ...via({})), /received nothing; sent 2 sessions.* 1\d\d kB/);
  assertEquals(await listed(a), await listed(b));
});

test("two machines that call each other at once both finish", async (box) => {
  const { a, b } = machines(box);
  for (const each of [a, b]) claudeSession(each).prompt("words");
  await Promise.all([sync(a, "b"), sync(b, "a"), sync(a, "b")]);
  assertEquals([(await listed(a)).length, await listed(b)], [2, await listed(a)]);
});

test("a copy of a home is another machine, from which the same is withheld", async (box) => {
  const { a, b, c } = machines(box);
  claudeSession(a, { home: ".claude-work" }).prompt("the merger");
  const { hash } = claudeSession(b).prompt("before the copy");
  await sync(a, "b", "--account", "default");
  await b.ok(["cp", "-a", ".xmarks", ".claude", c.home]);
  await sync(c, "a");
  assertEquals(await holds(c, "merger"), false);
  await b.ok(["xs", hash, "-t", "b"]);
  await c.ok(["xs", hash, "-t", "c"]);
  claudeSession(c).prompt("begun on the copy");
  await sync(b, "c");
  assertEquals([await listed(b), (await b.json(["xl", "--host", "c"])).length], [await listed(c), 1]);
  assertEquals((await b.json(["xl", "-s"]))[0].tags, ["b", "c"]);
});

test("a sync of all hosts sends nothing to another machine that has taken a host's name", async (box) => {
  const { a, c } = machines(box);
  claudeSession(a).prompt("mine");
  await sync(a, "b");
  a.fake("ssh", `shift; exec ${wayInto(c)} sh -c "$*"`);
  await fails(a, [], /another machine answers/);
  assertEquals(await holds(c, "mine"), false);
  assertStringIncludes(await sync(a, "b"), "exact and unmasked");
});

test("with sync.auto a session's end syncs without a prompt, and doctor tells of a failure", async (box) => {
  const { a, b } = machines(box);
  a.env.XMARKS_AUTOSUMMARY = "first";
  await sync(a, "b");
  const end = async (text: string) => {
    await a.hook(claudeSession(a).prompt(text).payload("SessionEnd", { reason: "other" }));
    await a.settled();
    return (await a.run(["xmarks", "doctor"])).stdout;
  };
  await end("while it is off");
  assertEquals(await listed(b), []);
  a.write(".config/xmarks/config.jsonc", '{"sync.auto": true}');
  await end("now it is on");
  assertEquals((await listed(b)).length, 2);
  assertStringIncludes(a.read(`${a.root}/ssh.log`), "-o BatchMode=yes b ");
  b.fake("xmarks", "echo Permission denied >&2");
  assertMatch(await end("it fails"), /problem: the automatic sync with b failed.*Permission denied/);
  b.remove(`${b.root}/fakes/xmarks`);
  assert(!(await end("it works again")).includes("automatic sync"));
});

test("a mistyped account is refused, and named sessions add up", async (box) => {
  const { a, b } = machines(box);
  const [one, two] = ["one", "two", "three"].map((text) => claudeSession(a).prompt(text));
  await fails(a, ["b", "--account", "defualt"], /--account takes one of default/, 2);
  for (const { hash } of [one, two]) await sync(a, "b", "--session", hash);
  one.prompt("went on");
  await sync(a);
  assertEquals([(await listed(b)).length, await foundIn(b, "went on")], [2, [one.id]]);
});
