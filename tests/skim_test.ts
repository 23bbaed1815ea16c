// A first list of many transcripts only skims them. No answer may depend on that.
import { assert, assertEquals, assertMatch } from "@std/assert";
import { expandGlobSync } from "@std/fs/expand-glob";
import { COLUMNS } from "../lib/index/refresh/event_rows.ts";
import { record } from "../lib/index/refresh/second_thread.ts";
import { allSamples, copyHome, homeOf } from "./agents/samples.ts";
import { Repo } from "./support/repository.ts";
import { FIXTURES, type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const DAY = 86_400_000;

/** Adds enough bytes for a skim, and leaves a skimmed index in `skimmed` and a whole one in `whole`. */
async function indexBothWays(box: Sandbox) {
  for (const session of [claudeSession(box), codexSession(box)]) {
    session.prompt("bulk");
    for (let nth = 0; nth < 34; nth++) session.bash("cat big", { output: "x".repeat(1e6) });
    session.reply("done");
  }
  const steps = async (argv: string[], cache: string) =>
    (await box.run(argv, { env: { XMARKS_DEBUG: "1", XDG_CACHE_HOME: box.path(cache) } })).stderr;
  assertMatch(await steps(["xl"], "skimmed"), /skimming \d+ files/);
  assertMatch(await steps(["xr"], "whole"), /reading \d+ files/);
}

/** Runs the command as the first after the skim. */
async function sameAnswer(box: Sandbox, argv: string[], cwd?: string) {
  await box.ok(["sh", "-c", "rm -rf .cache; cp -a skimmed .cache"]);
  const whole = await box.ok(argv, { cwd, env: { XDG_CACHE_HOME: box.path("whole") } });
  assertEquals(await box.ok(argv, { cwd }), whole, argv.join(" "));
  return whole;
}

test("after a skim, every agent's sessions give the same answers", async (box) => {
  for (const [agent, samples] of await allSamples()) {
    await copyHome(box, samples, samples.homes[0], homeOf(agent));
  }
  await indexBothWays(box);
  const listed = (await sameAnswer(box, ["xl", "-a", "--json"])).trim().split("\n").map((line) => JSON.parse(line));
  assert(new Set(listed.map(({ tool }) => tool)).size > 10);
  for (const argv of [["xf", "e"], ["xf", "-a", "e"], ["xr", "-n", "999"], ["xj", "-a"], ["xf", "-b", "fix"]]) {
    assert(await sameAnswer(box, [...argv, "--json"]));
  }
  assert(await sameAnswer(box, ["xmarks", "stats", "--json", "--by", "agent"]));
  for (const { hash } of listed.filter(({ tool }) => ["claude", "codex"].includes(tool))) {
    await sameAnswer(box, ["xmarks", "show", "--json", hash]);
  }
});

test("after a skim, a list still knows commits, times of activity, and what a fork copied", async (box) => {
  const shop = await Repo.create(box);
  const commit = await shop.commit("tax");
  claudeSession(box, { dir: "gone" }).prompt("by commit").bash("git commit -m tax", { output: `[main ${commit}] tax` });
  box.remove("gone");

  const now = Date.now();
  const slow = claudeSession(box, { time: now - 9 * DAY }).prompt("long task");
  slow.time = now - 5 * DAY;
  slow.bash("make").time = now - DAY;
  slow.reply("done");

  const parent = claudeSession(box).prompt("begin").bash("inherited");
  const fork = claudeSession(box);
  box.write(fork.path, box.read(parent.path));
  fork.prompt("go on").bash("its own");
  await indexBothWays(box);

  assertMatch(await sameAnswer(box, ["xl", "--here", "--json"], shop.dir), /by commit/);
  assertMatch(await sameAnswer(box, ["xl", "--since", "6d", "--until", "4d", "--json"]), /long task/);
  const shown = await sameAnswer(box, ["xmarks", "show", "--json", fork.hash]);
  assertEquals([shown.includes("its own"), shown.includes("inherited")], [true, false]);

  slow.prompt("one more");
  assertMatch(await sameAnswer(box, ["xmarks", "show", "--json", slow.hash]), /make[^]*one more/);
});

/** What a list of sessions takes from a transcript, and how many events it took to learn that. */
async function listed(tool: string, path: string, skims: boolean) {
  const file = {
    id: 1,
    tool,
    home: "/home",
    entry: { path, kind: "file" as const },
    times: Deno.statSync(path),
    skims,
  };
  const { result, tally, writes, isSkimmed } = await record(file);
  const column = (table: keyof typeof COLUMNS, name: string) =>
    writes.flatMap((write) =>
      write.kind === "rows" && write.table === table
        ? write.values.filter((_, at) => COLUMNS[table][at % COLUMNS[table].length] === name)
        : []
    );
  const commits = [...column("commands", "commits"), ...writes.map((write) => "commits" in write && write.commits)];
  const prompts = ["fingerprint", "time", "position", "searched"].map((name) => column("prompts", name));
  const undos = writes.filter(({ kind }) => kind === "undo");
  return {
    known: { ...result.facts, updated: tally.updated, prompts, undos, commits: commits.filter(Boolean).sort() },
    events: tally.events,
    isSkimmed,
  };
}

for (const tool of ["claude", "codex"]) {
  test(`a skim of ${tool}'s transcripts tells what reading them tells, wherever they stop`, async (box) => {
    let skimmed = 0;
    for (const { name, path } of expandGlobSync(`${tool}/**/*.jsonl`, { root: FIXTURES })) {
      const lines = Deno.readTextFileSync(path).split(/(?<=\n)/);
      for (let count = 1; count <= lines.length; count++) {
        box.write(name, lines.slice(0, count).join(""));
        const [skim, whole] = [await listed(tool, box.path(name), true), await listed(tool, box.path(name), false)];
        assertEquals(skim.known, whole.known, `${path}, up to line ${count}`);
        if (skim.isSkimmed) skimmed++;
      }
    }
    assert(skimmed > 100);
  });

  test(`a skim of ${tool} leaves out the steps before a reply, but no commit and no unfinished turn`, async (box) => {
    const session = tool === "claude" ? claudeSession(box) : codexSession(box);
    session.prompt("add tax").bash("make").edit("tax.ts");
    session.bash("git add .\ngit commit -m tax", { output: "[main 1a2b3c4] tax\n" }).bash("git push").reply("done");
    const finished = await listed(tool, session.path, true);
    assertEquals([finished.events, finished.known.commits], [3, ["1a2b3c4"]]);

    session.prompt("and ship it").time += 60_000;
    session.bash("make deploy");
    const stopped = await listed(tool, session.path, true);
    assertEquals(stopped, await listed(tool, session.path, false));
    assert(stopped.known.updated > finished.known.updated + 60_000);
  });
}
