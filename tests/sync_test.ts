import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { cloneAt, DAY, filesIn, keepPass, noise } from "./support/archive.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";
import { editRows, foundIn, holds, listed, machines, resumed, sync } from "./support/sync.ts";

const marksOf = async (box: Sandbox) =>
  (await listed(box)).map(({ starred, note, earlier_notes, tags }) => [starred, note, earlier_notes, tags]);

test("both sides list, search and resume the same sessions", async (box) => {
  const { a, b } = machines(box);
  const claude = claudeSession(a, { dir: "shop" }).prompt("the cart is slow").bash("cat .env", {
    output: "TOKEN=Zq7Lm2Xv9Rt4Kw8Np3Hs6Bd1",
  });
  a.write(`${claude.path.replace(/\.jsonl$/, "")}/tool-results/long.txt`, "a long output");
  const codex = codexSession(b, { dir: "web" }).prompt("the page is blank");
  b.write(
    ".codex/session_index.jsonl",
    ["Title", "Blank page"].map((thread_name) => `${JSON.stringify({ id: codex.id, thread_name })}\n`).join(""),
  );
  await a.ok(["xs", claude.hash, "-t", "perf,api,db", "look again"]);
  editRows(a, (row) => ({ ...row, summary: "Sped up the cart", summary_source: "model", detail: "It was the index." }));
  a.append(
    ".xmarks/sessions.jsonl",
    '{"session_id":"0ld0ld-1","date":"2025-01-02 10:00","dir":"/gone","summary":"only a row","starred":true,"name":"old"}\n',
  );

  assertMatch(
    await sync(a, "b"),
    /exact and unmasked.*2 sessions of claude\/default.*received 1 session \(1 new\); sent 2 sessions/s,
  );
  assertEquals([(await listed(a)).length, await listed(b)], [3, await listed(a)]);
  assertEquals([await foundIn(a, "is blank"), await foundIn(b, "is slow")], [[codex.id], [claude.id]]);
  assertStringIncludes(await b.ok(["xl", "-l"]), "It was the index.");
  assertEquals((await a.json(["xl", "--host", "b"])).map(({ session_id, host }) => [session_id, host]), [[
    codex.id,
    "b",
  ]]);
  assertMatch(await a.ok(["xl"]), /HOST/);

  const shop = b.mkdir("shop");
  assertEquals((await b.run(["xg", claude.hash])).stdout, `${shop}\nclaude\n--resume\n${claude.id}\n`);
  assertEquals(Object.values(filesIn(b, ".claude")).sort(), Object.values(filesIn(a, ".claude")).sort());
  assertEquals([await sync(a), await sync(b, "a", "--pull")], ["b: up to date\n", "a: up to date\n"]);
});

test("a closed session is completed at once from its new part alone, and an open one after its end", async (box) => {
  const { a, b } = machines(box);
  const session = claudeSession(a).prompt("begun").reply(noise(300));
  await sync(a, "b");
  const there = (await resumed(b, session.id)).prompt("went on");
  assertMatch(await sync(a), /received 1 session \(1 continued\); sent nothing; \d kB/);
  assertEquals(a.read(session.path), b.read(there.path));

  const before = a.read(session.open().path);
  there.prompt("and on");
  await sync(a);
  assertEquals(a.read(session.path), before);
  a.remove(".claude/sessions");
  await keepPass(a);
  assertEquals([a.read(session.path), (await a.json(["xl"]))[0].dir], [b.read(there.path), session.dir]);
});

for (const [tool, begin] of Object.entries({ claude: claudeSession, codex: codexSession })) {
  test(`a ${tool} conversation that went on in three places becomes three sessions`, async (box) => {
    const { a, b, c } = machines(box);
    const { id } = begin(a).prompt("the shared start");
    for (const host of ["b", "c"]) await sync(a, host);
    for (const [nth, each] of [c, a, b].entries()) {
      (await resumed(each, id, Date.now() + nth * 1000)).prompt(`way ${nth}`);
    }
    assertStringIncludes(await sync(a, "b"), "went on in both places");
    await sync(b, "c");
    await sync(a);
    assertEquals((await listed(a)).length, 3);
    for (const each of [a, b, c]) {
      assertEquals(await listed(each), await listed(a));
      if (tool === "claude") assertEquals(await foundIn(each, "shared start"), [id]);
      for (const nth of [0, 1, 2]) {
        const [branch] = await foundIn(each, `way ${nth}`);
        assertEquals(each.read((await resumed(each, branch)).path).match(/shared start|way \d/g), [
          "shared start",
          `way ${nth}`,
        ]);
      }
    }
    assertEquals(await sync(a), "b: up to date\nc: up to date\n");
  });
}

test("a session that was only opened and closed on one side is not split", async (box) => {
  const { a, b } = machines(box);
  const session = claudeSession(a).prompt("begun");
  await sync(a, "b");
  const there = (await resumed(b, session.id)).prompt("went on");
  session.raw({ type: "last-prompt", sessionId: session.id });
  await sync(a);
  assertEquals([(await listed(a)).length, a.read(session.path), await sync(a)], [
    1,
    b.read(there.path),
    "b: up to date\n",
  ]);
});

test("the later change to a mark wins, and the other note stays among the earlier ones", async (box) => {
  const { a, b } = machines(box);
  const { hash } = claudeSession(a).prompt("one");
  await a.ok(["xs", hash, "-t", "x", "first"]);
  await sync(a, "b");
  await b.ok(["xs", hash, "-t", "y", "second"]);
  await a.ok(["xs", hash, "third"]);
  await a.ok(["xs", hash, "--untag", "x"]);
  await sync(b, "a");
  for (const each of [a, b]) assertEquals(await marksOf(each), [[true, "third", ["first", "second"], ["y"]]]);

  // A clock that ran a year ahead does not outlast the next change.
  editRows(b, (row) => ({ ...row, note: "from the future", changed_at: { note: Date.now() + 365 * DAY } }));
  await sync(a);
  await a.ok(["xs", hash]);
  await sync(a);
  for (const each of [a, b]) {
    assertEquals(await marksOf(each), [[false, null, ["first", "second", "third", "from the future"], ["y"]]]);
  }
});

test("rows that are edited by hand or by hooks sync, and a lost file takes nothing away", async (box) => {
  const { a, b } = machines(box);
  const [session, second] = [claudeSession(a).prompt("one"), claudeSession(a).prompt("two")];
  for (const { hash } of [session, second]) await a.ok(["xs", hash, "typed"]);
  await sync(a, "b");
  editRows(
    b,
    ({ session_id, dir }) => ({
      session_id,
      dir,
      starred: true,
      note: session_id === session.id ? "by hand" : "typed",
      tags: "solo",
      mine: 1,
    }),
  );
  await a.hook(session.payload("SessionEnd", { reason: "other" }), { env: { XMARKS_AUTOSUMMARY: "first" } });
  await a.settled();
  await sync(a);
  assertEquals(await listed(a), await listed(b));
  const row = a.rows().find(({ session_id }) => session_id === session.id);
  assertEquals([row.note, row.earlier_notes, row.tags, row.reason, b.rows()[0].mine], [
    "by hand",
    ["typed"],
    ["solo"],
    "other",
    1,
  ]);

  const before = await listed(a);
  a.remove(".xmarks/sessions.jsonl");
  await sync(a);
  assertEquals([await listed(a), await listed(b)], [before, before]);
  editRows(a, (row) => row.session_id === second.id ? undefined : row);
  await sync(a);
  assertEquals((await b.json(["xl", "-s"])).map(({ session_id }) => session_id), [session.id]);
});

test("xd travels, waits 30 days there, and can be taken back", async (box) => {
  const { a, b, c } = machines(box);
  const session = claudeSession(b, { time: Date.now() - 40 * DAY }).prompt("forget me");
  await b.ok(["xs", session.hash, "a private note"]);
  await sync(a, "b");
  await a.ok(["xd", "-y", session.hash]);
  assertStringIncludes(await sync(a), `xs ${session.hash} brings it back`);
  await sync(b, "c");
  assertEquals([await listed(b), (await b.json(["xl", "--deleted"])).length], [[], 1]);
  for (const each of [a, c]) {
    assertEquals([await holds(each, "forget me"), await holds(each, "private note")], [false, false]);
  }

  await b.ok(["xs", session.hash]);
  await sync(b, "a");
  assertEquals([await marksOf(a), await foundIn(a, "forget me")], [[[true, "a private note", [], []]], [session.id]]);

  await a.ok(["xd", "-y", session.hash]);
  await sync(a);
  editRows(b, (row) => ({ ...row, deleted_at: Date.now() - 31 * DAY }));
  await keepPass(b);
  await sync(a);
  assertEquals([b.rows(), filesIn(b, ".xmarks/archive"), await listed(b), b.exists(session.path)], [[], {}, [], true]);
});

test("what was removed or pruned on one side stays away from it, and stays on the other", async (box) => {
  const { a, b, c } = machines(box);
  const [kept, bare] = [claudeSession(a).prompt("removed with a copy"), codexSession(a).prompt("removed without one")];
  const old = codexSession(b, { time: Date.now() - 100 * DAY }).prompt("pruned");
  await keepPass(a);
  await sync(a, "b");
  for (const { path } of [kept, bare]) a.remove(path);
  await a.ok(["xmarks", "prune", "--older-than=60d", "-y"]);
  await sync(a);
  await sync(b, "a");
  await sync(a, "c");
  assertEquals([await foundIn(a, "removed"), await holds(c, "removed with")], [[], false]);
  assertEquals([(await listed(b)).length, a.exists(`.xmarks/archive/${old.id}.kept`)], [3, false]);
  old.time = Date.now();
  old.prompt("taken up again");
  await sync(a, "b");
  assertEquals(await foundIn(a, "taken up"), [old.id]);
});

test("a home that was made anew gets its sessions back", async (box) => {
  const { a } = machines(box);
  const session = codexSession(a).prompt("on a disk that failed");
  await sync(a, "b");
  a.remove(".codex");
  await sync(a);
  assertEquals(await foundIn(a, "disk that failed"), [session.id]);
});

test("what the user cut out of a transcript does not come back, and is not sent on", async (box) => {
  const { a, b, c } = machines(box);
  const session = claudeSession(a).prompt("begun");
  const clean = a.read(session.path);
  session.prompt("a slip of the tongue");
  await sync(a, "b");
  a.write(session.path, clean);
  await sync(a);
  await sync(b, "c");
  assertEquals([a.read(session.path), await holds(c, "a slip"), await foundIn(b, "a slip")], [clean, false, [
    session.id,
  ]]);

  session.prompt("went on");
  await sync(a);
  await sync(b);
  for (const each of [a, b, c]) assertEquals(await foundIn(each, "went on"), [session.id]);
  assertEquals([await foundIn(a, "a slip"), await holds(c, "a slip"), (await foundIn(b, "a slip")).length], [
    [],
    false,
    1,
  ]);
});

test("a transcript that a crash has torn is mended from the other side", async (box) => {
  const { a } = machines(box);
  const session = claudeSession(a).prompt("begun").prompt("and more");
  const whole = a.read(session.path);
  await sync(a, "b");
  a.write(session.path, whole.slice(0, -30));
  await sync(a);
  assertEquals(a.read(session.path), whole);
});

test("xg finds the directory by the repository's remote", async (box) => {
  const { a, b } = machines(box);
  await cloneAt(a, "code/shop", "git@example.com:team/shop.git");
  await cloneAt(b, "src/webshop", "https://example.com/team/shop");
  const [session, api] = [
    claudeSession(a, { dir: "code/shop/api" }).prompt("the cart is slow"),
    b.mkdir("src/webshop/api"),
  ];
  await sync(a, "b");
  assertEquals((await b.json(["xl", "--here"], { cwd: api })).length, 1);
  assertEquals((await b.run(["xg", session.hash])).stdout, `${api}\nclaude\n--resume\n${session.id}\n`);
});

test("handoff logs reach the clone on another machine, also through one that has none", async (box) => {
  const { a, b, c } = machines(box);
  const dirs = [
    await cloneAt(a, "shop", "git@example.com:team/shop.git"),
    await cloneAt(c, "src/shop", "https://example.com/team/shop"),
  ];
  const log = (each: Sandbox, args: string[], input = {}) =>
    each.ok(["xmarks", "log", ...args], { cwd: dirs[each === a ? 0 : 1], stdin: JSON.stringify(input) });
  for (const [each, name] of [[a, "a"], [c, "c"]] as const) {
    await log(each, ["init"]);
    await log(each, ["write"], { stage: "design", tldr: `written on ${name}`, todos: [`left by ${name}`] });
  }
  const round = async () => {
    for (const each of [a, c, a]) await sync(each, "b");
  };
  await round();
  await log(a, ["write", "--update"], { decisions: ["decided later"] });
  await round();
  for (const each of [a, c]) {
    assertEquals((await log(each, ["list"])).match(/written on \w/g)!.sort(), ["written on a", "written on c"]);
    assertStringIncludes(await log(each, ["brief"]), "decided later");
    assertEquals((await log(each, ["todos"])).match(/left by \w/g)!.sort(), ["left by a", "left by c"]);
  }
  assert(await holds(b, "decided later"));
  assertEquals(await sync(a), "b: up to date\n");
});

test("a session that goes on or gets a star after an xd elsewhere is not deleted", async (box) => {
  const { a, b } = machines(box);
  const [early, late, starred] = [1, 2, 3].map(() => claudeSession(b).prompt("begun"));
  await sync(a, "b");
  await a.ok(["xd", "-y", early.hash, late.hash, starred.hash]);
  Object.assign(early, { time: Date.now() }).prompt("before the sync");
  await b.ok(["xs", starred.hash]);
  await sync(a);
  Object.assign(late, { time: Date.now() }).prompt("after the sync");
  await sync(a);
  assertEquals([(await foundIn(a, "the sync")).sort(), await listed(a)], [[early.id, late.id].sort(), await listed(b)]);
  assertEquals((await listed(a)).length, 3);
});

test("a session stays in its account on a machine that has not had that account", async (box) => {
  const { a, b } = machines(box);
  const { hash } = claudeSession(a, { home: ".claude-work" }).prompt("the merger");
  await sync(a, "b");
  b.mkdir("project");
  b.fake("claude", 'echo "$CLAUDE_CONFIG_DIR"');
  assertEquals((await b.json(["xl"])).map(({ account }) => account), ["work"]);
  assertEquals([(await b.run(["xg", hash])).stdout, b.exists(".claude")], [`${b.path(".claude-work")}\n`, false]);
});
