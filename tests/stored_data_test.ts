// What a release stored opens, whole, in every later one.
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { basename } from "@std/path";
import { stateFiles } from "../lib/shell_history/ledger.ts";
import { cloneAt, fakeAgents, filesIn, keepPass, otherMachine } from "./support/archive.ts";
import { flush, recalled, sessionWith, useShell } from "./support/history.ts";
import { FIXTURES, parseLines, type Sandbox, test } from "./support/sandbox.ts";
import { connect, foundIn } from "./support/sync.ts";

const ID = "77487968-332b-4c07-b4ef-f26d3b60551f";
const TRANSCRIPT = `projects/-home-dev-shop/${ID}.jsonl`;

/** Makes a stored home the sandbox's, as if it had been written there. */
function moveIn(box: Sandbox, fixture: string, writtenIn = "/home/dev") {
  box.copyFixture(fixture, "");
  for (const path of Object.keys(filesIn(box, ".")).filter((path) => !path.includes(".kept"))) {
    box.write(path, box.read(path).replaceAll(writtenIn, box.home));
  }
  const folderOf = (dir: string) => `.claude/projects/${`${dir}/shop`.replace(/[^A-Za-z0-9]/g, "-")}`;
  if (box.exists(folderOf(writtenIn))) Deno.renameSync(box.path(folderOf(writtenIn)), box.path(folderOf(box.home)));
  fakeAgents(box);
}

test("the rows, jobs, deletions, audit log and kept copy of 1.0 open", async (box) => {
  box.copyFixture("stored-1.0/home", "");
  box.copyFixture("claude/projects/-home-dev-my-app-v2", ".claude/projects/other");
  const rows = await box.json(["xl", "-a"]);
  assertEquals(rows.map(({ hash, title, prompts, starred }) => [hash, title, prompts, starred]).sort(), [
    ["774879", "the checkout fix", 12, true],
    ["93b2d5", "Fix checkout tests", 3, false],
    ["dc9613", "Explain a trace", 6, false],
    ["eff9fe", "one quick command from a script", 1, false],
  ]);
  const logged = await box.json(["xr", "--session", "dc9613"]);
  assertEquals(logged.map((run) => [run.command, run.background]), [["echo migrating; sleep 7; echo migrated", true]]);

  box.fake("claude", "");
  await box.run(["xg", "774879", "--dir", box.home]);
  const [{ transcript }] = await box.json(["xl", "-s"]);
  assertEquals(box.read(transcript), Deno.readTextFileSync(`${FIXTURES}/claude/${TRANSCRIPT}`));
});

test("a bundle of 1.0 imports", async (box) => {
  await box.run(["xmarks", "import"], { stdin: Deno.readFileSync(`${FIXTURES}/stored-1.0/bundle`) });
  const hits = await box.json(["xf", "mind the indexes"]);
  assertEquals(hits.map(({ session_id, note }) => [session_id, note]), [[ID, "the checkout fix"]]);
});

test("a handoff log and draft of 1.0 open", async (box) => {
  await box.ok(["git", "init", "-q", "-b", "main", "shop"]);
  box.copyFixture("stored-1.0/session-log", "shop/docs/session-log");
  const brief = await box.ok(["xmarks", "log", "brief"], { cwd: "shop" });
  for (const text of ["Uploads retry", "Three attempts", "Document it", "Add backoff", "Cap at a minute"]) {
    assertMatch(brief, new RegExp(text));
  }
});

test("the directory that xg --dir of 1.0 chose stands, until the agent records another", async (box) => {
  moveIn(box, "stored-1.0/moved-home");
  const [{ dir, transcript }] = await box.json(["xl"]);
  assertEquals(dir, box.path("store"));
  box.write(transcript, box.read(transcript).replaceAll(box.path("shop"), box.path("third")));
  assertEquals((await box.json(["xl"]))[0].dir, box.path("third"));
});

test("a copy of 1.0 that held only the agent's files gives way to an edit, and can be brought back", async (box) => {
  moveIn(box, "stored-1.0/moved-home");
  const [{ transcript }] = await box.json(["xl"]);
  box.write(transcript, box.read(transcript).replace("logo", "sign"));
  await keepPass(box);
  assertMatch(Object.keys(filesIn(box, ".xmarks/archive")).sort().join(), /^[^,]+\.kept,[^,]+\.superseded\.\d+$/);
  await box.run(["xg", "--restore", "aaaaaa", "--dir", box.mkdir("shop")]);
  assertEquals((await foundIn(box, "its logo")).length, 1);
});

test("uninstall finds an account that only the setup of 1.0 saw", async (box) => {
  moveIn(box, "stored-1.0/moved-home");
  const hasHooks = () => Object.values(filesIn(box, "accounts/work")).join().includes("xmarks-hook");
  assert(hasHooks());
  await box.run(["xmarks", "uninstall", "--yes"]);
  assert(!hasHooks());
});

test("the rows, tags, settings, jobs, audit log and deletions of 2.0 open", async (box) => {
  moveIn(box, "stored-2.0/home");
  const rows = await box.json(["xl", "-a"]);
  assertEquals(rows.map(({ hash, title, prompts, starred, kept }) => [hash, title, prompts, starred, kept]), [
    ["222222", "old work at the desk", 1, false, false],
    ["aaaaaa", "the rounding fix", 2, true, true],
    ["111111", "private work", 1, false, false],
    ["bbbbbb", "edited", 1, true, true],
    ["dddddd", "a question of the fork", 1, false, false],
  ]);
  const [{ host }, { tags, earlier_notes, summary, detail }] = rows;
  assertEquals([host, tags, earlier_notes], ["desk", ["billing", "urgent"], ["a first note"]]);
  assertEquals([summary, detail], ["Round the totals", "Totals are rounded once."]);
  // The settings allow two rows, and one that was not understood would give a warning.
  assertEquals((await box.ok(["xl"])).match(/^[0-9a-f]{6}\b/gm), ["bbbbbb", "dddddd"]);
  assertEquals((await box.json(["xr"])).map(({ command }) => command).sort(), ["make totals", "make watch"]);
  assertEquals((await box.json(["xj"])).map(({ command }) => command), ["make watch"]);

  assertEquals([await foundIn(box, "the merger"), await foundIn(box, "by hand")], [[], []]);
  assertEquals(parseLines((await box.run(["xl", "--deleted", "--json"])).stdout).map(({ hash }) => hash), ["eeeeee"]);
  await box.ok(["xs", "eeeeee"]);
  assertEquals((await foundIn(box, "by hand")).length, 1);
});

test("a continued copy, an earlier copy and a bundle of 2.0 open", async (box) => {
  moveIn(box, "stored-2.0/home");
  const other = otherMachine(box);
  fakeAgents(other);
  await other.run(["xmarks", "import", `${FIXTURES}/stored-2.0/bundle`]);
  for (const home of [box, other]) {
    await home.run(["xg", "aaaaaa", "--dir", home.home]);
    const [{ transcript, note, tags }] = await home.json(["xf", "and the tax too"]);
    assertEquals([home.read(transcript).length, note, tags], [600_657, "the rounding fix", ["billing", "urgent"]]);
  }
  // Moving in has edited the transcript, which would make its kept copy the latest earlier one.
  const [{ transcript }] = await box.json(["xl", "--session", "bbbbbb"]);
  box.write(transcript, box.read(transcript).replaceAll(box.home, "/home/dev"));
  await box.run(["xg", "--restore", "bbbbbb", "--dir", box.mkdir("shop")]);
  assertEquals((await foundIn(box, "on the ninth")).length, 1);
});

test("a handoff log and draft of 2.0 open, and know whose words they hold", async (box) => {
  moveIn(box, "stored-2.0/home");
  const cwd = await cloneAt(box, "shop", "https://example.com/shop.git");
  box.copyFixture("stored-2.0/xmarks-logs", "shop/.git/xmarks-logs");
  const texts = ["Totals round once", "Round half to even", "Document the rounding", "Ask about yen"];
  const inBrief = async () => {
    const { stdout } = await box.run(["xmarks", "log", "brief"], { cwd });
    return texts.filter((text) => stdout.includes(text));
  };
  assertEquals(await inBrief(), texts);
  await box.ok(["xd", "-y", "aaaaaa"]);
  assertEquals(await inBrief(), []);
});

test("a sync goes on from the state of 2.0, with its filter, and without what was pruned", async (box) => {
  const desk = otherMachine(box);
  moveIn(box, "stored-2.0/home");
  moveIn(desk, "stored-2.0/desk", "/home/peer");
  connect({ laptop: box, desk });
  assertStringIncludes(await box.ok(["xmarks", "sync", "desk"]), "only --dir ~/shop");
  assertEquals((await desk.json(["xl", "-a"])).map(({ hash }) => hash), ["222222", "aaaaaa", "bbbbbb", "dddddd"]);
  assertEquals((await box.json(["xl", "--session", "222222"])).map(({ kept }) => kept), [false]);
});

for (const release of ["1.0", "2.0"]) {
  test(`what ${release} flushed is told from what was typed, and stays out once deleted`, async (box) => {
    moveIn(box, `stored-${release}/flushed-home`);
    // A ledger's name comes from the path of its history file.
    const ledgerOf = (history: string) => box.path(`.xmarks/history/${basename(stateFiles(history).ledger)}`);
    Deno.renameSync(ledgerOf("/home/dev/.zsh_history"), ledgerOf(useShell(box, "zsh")));
    const [{ session_id, transcript, dir }] = await box.json(["xl"]);
    await box.hook({ hook_event_name: "SessionEnd", session_id, transcript_path: transcript, cwd: dir });
    await box.settled();
    assertEquals(await recalled(box, "zsh"), ["make", "make test", "typed before", "typed after"]);
    await flush(box, sessionWith(box, ["make docs"]));
    assertEquals(await recalled(box, "zsh"), ["make", "make test", "make docs", "typed before", "typed after"]);
  });
}
