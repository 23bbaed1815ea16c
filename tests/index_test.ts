import { assert, assertEquals, assertMatch } from "@std/assert";
import { walkSync } from "@std/fs/walk";
import { DatabaseSync } from "node:sqlite";
import { Random } from "./support/random.ts";
import { FIXTURES, parseLines, type Sandbox, test, waitFor } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const indexFile = (box: Sandbox) => box.path(`.cache/xmarks/index-${Deno.hostname()}.db`);
const counts = async (box: Sandbox) => (await box.json(["xl", "-a"])).map((row) => row.prompts);

async function answers(box: Sandbox, env = {}) {
  const all = [];
  for (const command of [["xl", "-a"], ["xf", "-a", "e"], ["xr", "-n", "999"]]) {
    const { stdout } = await box.run([...command, "--json"], { env });
    all.push(stdout.split("\n").sort());
  }
  return all;
}

for (const seed of [1, 2, 3]) {
  test(`an index built in arbitrary steps equals one built at once (seed ${seed})`, async (box) => {
    const random = new Random(seed);
    const files = [["claude", ".claude"], ["codex/home", ".codex"], ["codex/home-legacy", ".codex-old"]].flatMap((
      [from, to],
    ) =>
      Array.from(walkSync(`${FIXTURES}/${from}`, { exts: [".jsonl"] }), ({ path }) => {
        return { path: path.replace(`${FIXTURES}/${from}`, to), bytes: Deno.readFileSync(path), written: 0 };
      })
    ).sort((a, b) => a.path < b.path ? -1 : 1);
    for (let step = 1; step <= 18; step++) {
      for (const file of random.many(12, () => random.pick(files))) {
        const action = file.written > 0 ? random.below(12) : 9;
        if (action === 0) {
          box.remove(file.path);
          file.written = 0;
        } else if (action === 1) {
          box.write(file.path, file.bytes.subarray(0, file.written = random.below(file.written) + 1));
        } else if (action === 2 && /projects\/[^/]+\/[^/]+$/.test(file.path)) {
          const moved = file.path.replace(/projects\/[^/]+/, `projects/moved-${step}`);
          box.mkdir(`.claude/projects/moved-${step}`);
          Deno.renameSync(box.path(file.path), box.path(file.path = moved));
        } else {
          const end = Math.min(file.bytes.length, file.written + 1 + random.below(file.bytes.length / 2));
          box.append(file.path, file.bytes.subarray(file.written, file.written = end));
        }
      }
      await box.run(random.pick([["xl"], ["xj"], ["xmarks", "complete", "--", "xg", ""]]));
      if (step % 6 > 0) continue;
      const incremental = await answers(box);
      assertEquals(incremental, await answers(box, { XDG_CACHE_HOME: `${box.root}/cache-${step}` }), `step ${step}`);
      assert(incremental[0].length > 3);
    }
  });
}

test("a rewrite is noticed, even at the same size and modification time", async (box) => {
  const session = claudeSession(box).prompt("start").prompt("apple").reply("x".repeat(100_000));
  const { mtime } = Deno.statSync(session.path);
  await box.ok(["xf", "apple"]);
  box.write("new", box.read(session.path).replace("apple", "lemon"));
  Deno.utimeSync(box.path("new"), mtime!, mtime!);
  Deno.renameSync(box.path("new"), session.path);
  await box.ok(["xf", "lemon"]);
  box.write(session.path, box.read(session.path).replace("lemon", "a longer fruit"));
  await box.ok(["xf", "longer fruit"]);
  assertEquals([(await box.run(["xf", "lemon"])).code, await counts(box)], [1, [2]]);
});

test("a fork gets its copied records once the parent is gone", async (box) => {
  box.copyFixture("claude/projects", ".claude/projects");
  const owners = async () => (await box.json(["xf", "after lunch"])).map((hit) => [hit.hash, hit.prompts]);
  assertEquals(await owners(), [["774879", 12]]);
  box.remove(".claude/projects/-home-dev-shop/77487968-332b-4c07-b4ef-f26d3b60551f.jsonl");
  assertEquals(await owners(), [["ca3d90", 3]]);
});

test("a torn, unknown or over-long line never costs another", async (box) => {
  const session = claudeSession(box).prompt("one");
  const thinking = session.record({
    message: { role: "assistant", content: [{ type: "thinking", thinking: "hm ".repeat(300) }] },
  });
  box.append(session.path, JSON.stringify(thinking).slice(0, 600));
  session.prompt('two, glued to a stump } "{');
  box.append(session.path, '\0\0\0\n[1]\n{"type":"user","message":7}\n{"type":"new-kind"}\n');
  session.prompt("three");
  box.append(session.path, new Uint8Array(65 * 2 ** 20).fill(120));
  assertEquals(await counts(box), [3]);
  box.append(session.path, "\n");
  session.prompt("four");
  assertEquals(await counts(box), [4]);
  assertMatch(await box.ok(["xmarks", "reindex"]), /indexed 1 session; skipped 4 /);
});

test("many large new files, parsed on two threads, give the same answers", async (box) => {
  for (let nth = 0; nth < 300; nth++) {
    const session = nth % 4 ? claudeSession(box) : codexSession(box);
    session.prompt(`prompt ${nth}`).bash("make", { exit: nth % 2, output: "x".repeat(150_000) }).reply("é");
  }
  // A second copy.
  const original = codexSession(box, { id: "0-first" }).prompt("shared");
  box.write(original.path.replace(".codex/", ".codex-z/"), box.read(original.path));
  const { stderr } = await box.run(["xl"], { env: { XMARKS_DEBUG: "1" } });
  assertMatch(stderr, /skimming 302 files, of which the second thread parsed [1-9]/);
  const first = await answers(box);
  assertEquals(await counts(box), Array(301).fill(1));
  assertEquals((await box.json(["xr", "--failed", "-n", "999"])).length, 150);
  await box.ok(["find", ".claude", ".codex", ".codex-z", "-type", "f", "-exec", "touch", "{}", "+"]);
  assertEquals(await answers(box), first);
  box.remove(".cache");
  Deno.symlinkSync("xmarks", `${box.mkdir(".cache")}/xmarks`);
  assertEquals(await counts(box), Array(301).fill(1), "also without a usable cache folder");
});

test("a compressed rollout is read whole, or reported", async (box) => {
  const session = codexSession(box).prompt("first frame");
  await box.ok(["zstd", "-q", "--rm", session.path]);
  session.prompt("second frame");
  await box.ok(["sh", "-c", 'zstd -c "$0" >>"$0.zst"; rm "$0"', session.path]);
  assertEquals(await counts(box), [2]);
  claudeSession(box).prompt("unharmed");
  Deno.truncateSync(`${session.path}.zst`, Deno.statSync(`${session.path}.zst`).size - 9);
  for (let run = 0; run < 2; run++) {
    const { code, stdout, stderr } = await box.run(["xl", "--json"]);
    assertEquals([code, parseLines(stdout).map((row) => row.title)], [0, ["unharmed"]]);
    assertMatch(stderr, /^xl: warning: cannot read .*\.zst: .*cut short\n$/);
  }
});

test("a damaged, foreign or deleted index changes no answer, and is private", async (box) => {
  box.copyFixture("claude/projects", ".claude/projects");
  const expected = await answers(box);
  const damages = [
    () => box.write(indexFile(box), "not a database ".repeat(999)),
    () => Deno.truncateSync(indexFile(box), 40_000),
    () => box.write(indexFile(box), Deno.readFileSync(indexFile(box)).fill(0xff, 17_000)),
    () => box.write(indexFile(box), Deno.readFileSync(indexFile(box)).fill(9, 60, 64)),
    () => box.remove(".cache"),
  ];
  for (const damage of damages) {
    damage();
    assertEquals(await answers(box), expected);
    assertEquals(await box.ok(["find", ".cache/xmarks", "-perm", "/077"]), "");
    assert(Deno.statSync(indexFile(box)).size > 100_000);
  }
});

test("50 commands at once on no index all give the right answer", async (box) => {
  box.copyFixture("claude/projects", ".claude/projects");
  const outputs = await Promise.all(Array.from({ length: 50 }, () => box.ok(["xf", "--json", "-a", "the"])));
  assertEquals([...new Set(outputs)], [await box.ok(["xf", "--json", "-a", "the"])]);
});

test("each command sees a change of the variables, settings or folders that choose the homes", async (box) => {
  const commands = [["xl"], ["xmarks", "complete", "--", "xg", ""]];
  for (const [nth, argv] of commands.entries()) {
    const shows = async ({ hash }: { hash: string }, options = {}) => (await box.ok(argv, options)).includes(hash);
    const sessionIn = (home: string) => claudeSession(box, { home }).prompt("work");
    const [usual, apart] = [sessionIn(".claude"), sessionIn(`apart${nth}`)];
    const sibling = box.mkdir(`.claude-new${nth}`);
    assertEquals([await shows(usual), await shows(apart)], [true, false]);
    assert(await shows(apart, { env: { CLAUDE_CONFIG_DIR: `apart${nth}` } }));
    assert(!await shows(apart, { env: { CLAUDE_CONFIG_DIR: `apart${nth}` }, cwd: usual.dir }));
    assert(await shows(sessionIn(sibling)) && await shows(sessionIn(`.claude-newer${nth}`)));
    assert(await shows(codexSession(box).prompt("work")));
    box.write(".config/xmarks/config.jsonc", `{ "claude.homes": ["apart${nth}"] }`);
    assertEquals([await shows(usual), await shows(apart)], [false, true]);
    for (const folder of [".config", ".codex"]) box.remove(folder);
    assert(await shows(usual));
    box.append(".xmarks/sessions.jsonl", `{"session_id":"feed0${nth}"}\n`);
    assert(await shows({ hash: `feed0${nth}` }));
  }
});

test("a row that is edited by hand shows, before or after xs has changed another", async (box) => {
  const [one, other] = [
    claudeSession(box).prompt("one"),
    claudeSession(box, { time: Date.now() - 9000 }).prompt("two"),
  ];
  const notes = async () => (await box.json(["xl"])).map(({ note }) => note);
  const edit = (from: string, to: string) =>
    box.write(".xmarks/sessions.jsonl", box.read(".xmarks/sessions.jsonl").replace(from, to));
  await box.ok(["xs", other.hash, "first"]);
  await box.ok(["xs", one.hash, "é1"]);
  assertEquals(await notes(), ["é1", "first"]);
  await box.ok(["xs", one.hash, "é2"]);
  edit('"first"', '"second"');
  assertEquals(await notes(), ["é2", "second"]);
  edit('"second"', '"third"');
  await box.hook(one.payload("SessionEnd", { reason: "other" }), { env: { XMARKS_AUTOSUMMARY: "first" } });
  assertEquals(await notes(), ["é2", "third"]);
});

test("an account shows once the symlink to its transcripts has a target", async (box) => {
  Deno.symlinkSync(box.path("disk/projects"), `${box.mkdir(".claude-work")}/projects`);
  claudeSession(box).prompt("here");
  for (const _ of [1, 2]) assertEquals(await counts(box), [1]);
  claudeSession(box, { home: "disk" }).prompt("on the other disk");
  assertEquals(await counts(box), [1, 1]);
});

test("a command about one session reads all of its subagents, beside it or deep below it", async (box) => {
  const session = claudeSession(box).prompt("delegate");
  const subagent = (path: string, command: string) =>
    Object.assign(claudeSession(box, { id: session.id }), { path }).bash(command);
  const shown = async () => (await box.ok(["xmarks", "show", session.hash])).match(/echo \w+/g)?.sort();
  const below = session.path.replace(/\.jsonl$/, "/subagents/workflows");
  subagent(session.path.replace(/[^/]*$/, "agent-old.jsonl"), "echo beside");
  subagent(`${below}/one/agent-a.jsonl`, "echo one");
  for (const _ of [1, 2]) await box.ok(["xl"]);
  assertEquals(await shown(), ["echo beside", "echo one"]);
  await box.ok(["xr"]);
  subagent(`${below}/two/agent-b.jsonl`, "echo two");
  assertEquals(await shown(), ["echo beside", "echo one", "echo two"]);
});

const debugged = async (box: Sandbox, argv: string[], env = {}) =>
  (await box.run(argv, { env: { XMARKS_DEBUG: "1", ...env } })).stderr;

test("statx confirms every path that has not changed", async (box) => {
  for (let nth = 0; nth < 5; nth++) claudeSession(box).prompt("hello");
  await waitFor("the index to settle", async () => !(await debugged(box, ["xl"])).includes("refreshing"));
  assertMatch(await debugged(box, ["xl"]), /checking (\d\d?) paths, of which statx confirmed \1$/m);
});

test("a home that a variable puts out of scope is hidden, and not read again afterwards", async (box) => {
  const usual = codexSession(box).prompt("in the usual home");
  codexSession(box, { home: "other" }).prompt("in the other home");
  const titles = async (env = {}) => (await box.json(["xl"], { env })).map(({ title }) => title);
  await waitFor("the index to settle", async () => !(await debugged(box, ["xl"])).includes("refreshing"));
  // Only reading the file again would undo this.
  using database = new DatabaseSync(box.path(indexFile(box)));
  database.exec("UPDATE prompts SET searched = 'as first read', exact = NULL");
  const env = { CODEX_HOME: box.path("other") };
  assertEquals(await titles(env), ["in the other home"]);
  assertEquals((await box.run(["xf", "first read"], { env })).code, 1);
  assertEquals((await box.json(["xf", "first read"])).map(({ hash }) => hash), [usual.hash]);
  assertEquals((await titles()).length, 1);
});

test("an error in a query rebuilds nothing, and doctor rebuilds an index that lost a page", async (box) => {
  for (let nth = 0; nth < 40; nth++) claudeSession(box).prompt(`prompt ${nth} ${"word ".repeat(300)}`);
  const before = await answers(box);
  const path = box.path(indexFile(box));
  using database = new DatabaseSync(path);
  database.exec("ALTER TABLE prompts RENAME TO elsewhere");
  assertMatch((await box.run(["xf", "prompt"])).stderr, /no such table/);
  database.exec("ALTER TABLE elsewhere RENAME TO prompts");
  assertEquals(
    (await box.run(["xf", ...Array.from({ length: 1200 }, (_, nth) => `word${nth}`)])).stderr.includes("Expression"),
    false,
  );

  const { rootpage } = database.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'sessions_by_time'").get()!;
  const bytes = Deno.readFileSync(path);
  // The page stays well-formed, and counts fewer rows.
  bytes[(Number(rootpage) - 1) * 16384 + 4] -= 5;
  Deno.writeFileSync(path, bytes);
  assertMatch((await box.run(["xmarks", "doctor"])).stdout, /the index was damaged/);
  assertEquals(await answers(box), before);
});
