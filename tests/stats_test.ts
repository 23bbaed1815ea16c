import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { displayWidth } from "../lib/cli/view/width.ts";
import { keepPass } from "./support/archive.ts";
import { Random } from "./support/random.ts";
import { Repo } from "./support/repository.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";
import { at, jsonOf, spend } from "./support/usage.ts";

const MINUTE = 60_000;
const CONFIG = ".config/xmarks/config.jsonc";
const TOKENS = ["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"];

/** These fields of each row of `xmarks stats --json`. */
async function stats(box: Sandbox, fields: string[], flags: string[] = [], env = {}) {
  return (await jsonOf(box, ["stats", ...flags], env)).map((row) => fields.map((field) => row[field]));
}

test("a row has every field, with input apart from cached tokens and null for what is unknown", async (box) => {
  const claude = at(claudeSession(box), "2026-03-02T10:00:00Z").prompt("go").bash("ls");
  spend(at(claude, "2026-03-02T10:01:00Z"), [1, 20, 300, 4000]);
  spend(at(codexSession(box), "2026-03-03T10:00:00Z").prompt("go"), [5, 60, 700]);
  at(claudeSession(box), "2026-03-09T10:00:00Z").prompt("nobody answers");

  assertEquals((await jsonOf(box, ["stats", "--by", "day"]))[0], {
    key: "2026-03-02",
    sessions: 1,
    prompts: 1,
    commands: 1,
    commits: 0,
    active_seconds: 60,
    input_tokens: 1,
    output_tokens: 20,
    cache_read_tokens: 300,
    cache_write_tokens: 4000,
  });
  const by = (what: string) => stats(box, ["key", "sessions", "input_tokens"], ["--by", what]);
  assertEquals(await by("week"), [["2026-03-02", 2, 6], ["2026-03-09", 1, null]]);
  assertEquals(await by("month"), [["2026-03", 3, 6]]);
  assertEquals(await by("agent"), [["claude", 2, 1], ["codex", 1, 5]]);
  assertEquals(await by("model"), [["claude-opus-4-5-20251101", 1, 1], ["gpt-5.5", 1, 5], [null, 1, null]]);
  assertEquals((await by("session"))[0], [claude.id, 1, 1]);
  assertEquals(await stats(box, ["key", ...TOKENS]), [["total", 6, 80, 1000, 4000]]);
  assertEquals(await stats(box, ["key"], ["--by", "day", "-n", "2", "-r"]), [["2026-03-09"], ["2026-03-03"]]);
  assertEquals(await stats(box, ["sessions", "input_tokens"], ["--agent", "codex"]), [[1, 5]]);
  assertEquals(await stats(box, ["sessions", "input_tokens"], ["nobody"]), [[1, null]]);

  const wrong = await box.run(["xmarks", "stats", "--by", "year"]);
  assertEquals([wrong.code, wrong.stdout], [2, ""]);
  assertStringIncludes(wrong.stderr, "day, week, month");
});

test("each call counts once across repeated lines, subagents, forks, homes and kept copies", async (box) => {
  const parent = claudeSession(box, { time: Date.now() - 200 * MINUTE }).prompt("first");
  spend(spend(parent, [10, 1], { id: "msg_a" }), [10, 100], { id: "msg_a" });
  const subagent = claudeSession(box, { id: parent.id, time: parent.time });
  subagent.path = parent.path.replace(".jsonl", "/subagents/agent-a1.jsonl");
  spend(subagent.prompt("look around"), [20, 200]);
  const scripted = spend(claudeSession(box, { headless: true }).prompt("review"), [40, 400]);
  await box.ok(["xs", scripted.hash]);
  await keepPass(box);
  const totals = () => stats(box, ["sessions", "prompts", "input_tokens", "output_tokens"]);
  assertEquals(await totals(), [[2, 2, 70, 700]]);

  const fork = claudeSession(box, { time: parent.time + MINUTE });
  box.write(fork.path, box.read(parent.path).replaceAll(parent.id, fork.id));
  spend(fork.prompt("second"), [80, 800]);
  box.write(parent.path.replace(".claude/", ".claude-work/"), box.read(parent.path));
  box.remove(scripted.path);
  assertEquals(await totals(), [[3, 3, 150, 1500]]);
});

test("what a fork copied becomes its own when the original goes, unless xd removed that", async (box) => {
  for (const isDeleted of [false, true]) {
    const parent = spend(claudeSession(box).prompt("first"), [10, 1]);
    await box.ok(["xl"]);
    const fork = claudeSession(box, { time: parent.time });
    box.write(fork.path, box.read(parent.path).replaceAll(parent.id, fork.id));
    spend(fork.prompt("second"), [5, 1]);
    const ofFork = () => stats(box, ["prompts", "input_tokens"], ["--session", fork.id]);
    assertEquals(await ofFork(), [[1, 5]]);
    if (isDeleted) await box.ok(["xd", parent.hash], { stdin: "y\n" });
    else box.remove(parent.path);
    assertEquals(await ofFork(), isDeleted ? [[1, 5]] : [[2, 15]]);
  }
  assertEquals(await stats(box, ["sessions", "input_tokens"]), [[2, 20]]);
});

test("active time leaves out long gaps, and counts parallel sessions once", async (box) => {
  const [one, other] = [claudeSession(box), codexSession(box)];
  for (const time of ["10:00:00", "10:05:00", "10:10:01", "10:12:01"]) at(one, `2026-03-02T${time}Z`).prompt("go");
  for (const time of ["10:04:00", "10:06:00"]) at(other, `2026-03-02T${time}Z`).prompt("go");
  assertEquals(await stats(box, ["active_seconds"], ["--by", "session"]), [[420], [120]]);
  assertEquals(await stats(box, ["active_seconds"]), [[480]]);
  const range = ["--since", "2026-03-02 10:02", "--until", "2026-03-02 10:10"];
  assertEquals(await stats(box, ["prompts", "active_seconds"], range), [[4, 299]]);
});

test("days are right in any time zone, also when the clocks change, and ranges at any moment", async (box) => {
  const random = new Random(3);
  const events: { session: number; time: number; input: number }[] = [];
  for (const [session, begin] of [claudeSession, codexSession].entries()) {
    const transcript = begin(box, { time: 0 });
    // New York's clocks go back on November 1, and Havana's have midnight twice.
    for (let time = Date.parse("2026-10-31T12:00:00Z"); time < Date.parse("2026-11-02T20:00:00Z");) {
      time += 1000 * (1 + random.below(330));
      events.push({ session, time, input: 1 + random.below(99) });
      spend(at(transcript, time), [events.at(-1)!.input, 1]);
    }
  }
  const activeSeconds = new Set<number>();
  for (const [nth, { session, time }] of events.entries()) {
    const next = events[nth + 1];
    if (next?.session !== session || next.time - time > 5 * MINUTE) continue;
    for (let second = time; second < next.time; second += 1000) activeSeconds.add(second);
  }
  const expected = (from: number, before: number) => [
    events.filter(({ time }) => time >= from && time < before).reduce((sum, { input }) => sum + input, 0),
    [...activeSeconds].filter((time) => time >= from && time < before).length,
  ];

  const midnights = {
    "Asia/Kathmandu": ["2026-10-31T18:15Z", "2026-11-01T18:15Z", "2026-11-02T18:15Z"],
    "America/New_York": ["2026-11-01T04:00Z", "2026-11-02T05:00Z"],
    "America/Havana": ["2026-11-01T04:00Z", "2026-11-02T05:00Z"],
    "America/St_Johns": ["2026-11-01T02:30Z", "2026-11-02T03:30Z"],
  };
  for (const [TZ, times] of Object.entries(midnights)) {
    const edges = [0, ...times.map(Date.parse), Infinity];
    const days = edges.slice(1).map((edge, nth) => expected(edges[nth], edge));
    assertEquals(await stats(box, ["input_tokens", "active_seconds"], ["--by", "day"], { TZ }), days, TZ);
  }
  for (let round = 0; round < 6; round++) {
    const since = random.pick(events).time + 1000 * (round % 3 - 1);
    const until = since + 1000 * (3600 + random.below(50_000));
    const flags = ["--since", `@${since / 1000}`, "--until", `@${until / 1000}`];
    assertEquals(await stats(box, ["input_tokens", "active_seconds"], flags), [expected(since, until + 1000)]);
  }
});

test("a long session stays right as it grows, also when news comes of its first events", async (box) => {
  const session = claudeSession(box, { time: Date.now() - 600 * MINUTE }).prompt("go");
  spend(session, [1, 1], { id: "msg_early" }).assistant({
    type: "tool_use",
    id: "toolu_slow",
    name: "Bash",
    input: { command: "make && git commit -am Slow" },
  });
  for (let nth = 0; nth < 2100; nth++) spend(session, [1, 1]);
  const totals = () => stats(box, ["prompts", "commits", "input_tokens", "output_tokens", "active_seconds"]);
  assertEquals(await totals(), [[1, 0, 2101, 2101, 2102]]);

  spend(session.prompt("more"), [1, 1]);
  assertEquals(await totals(), [[2, 0, 2102, 2102, 2104]]);
  const content = "[main 1a2b3c4] Slow";
  session.user([{ tool_use_id: "toolu_slow", type: "tool_result", content }], { toolUseResult: { stdout: content } });
  spend(session, [1, 51], { id: "msg_early" });
  assertEquals(await totals(), [[2, 1, 2102, 2152, 2104]]);
  await box.ok(["xmarks", "reindex"]);
  assertEquals(await totals(), [[2, 1, 2102, 2152, 2104]]);
});

test("a prompt and its commands count for the model that answered it", async (box) => {
  const session = claudeSession(box);
  spend(session.prompt("plan").bash("ls"), [1, 1], { model: "large" });
  spend(session.prompt("do").bash("make").bash("make test"), [2, 2], { model: "small" });
  const rows = await stats(box, ["key", "prompts", "commands", "input_tokens"], ["--by", "model"]);
  assertEquals(rows, [["small", 1, 2, 2], ["large", 1, 1, 1]]);
});

test("commits count once, also quiet ones, and a mention of one is none", async (box) => {
  const cases: [command: string, commits: number, result?: object][] = [
    ["git commit -m One", 1, { output: "[main 1a2b3c4] One" }],
    ["git commit --amend --no-edit", 0, { output: "[main 2a2b3c4] One" }],
    ["git add -A && git commit -qm 'Two' && git -C lib commit --quiet -m \"Three; --amend\"", 2],
    ["git commit -m Four >/dev/null 2>&1", 1],
    ["git commit -q -F - <<'EOF'\nFive\n\ngit commit -q\nEOF", 1],
    ["git commit -qm Fails", 0, { exit: 1 }],
    ["git commit -m Empty || true", 0, { output: "nothing to commit, working tree clean" }],
    ["git commit -m Six 2>&1 | tail -1", 1, { output: " 1 file changed" }],
    ["git commit -m Locked 2>&1 | tail -1", 0, { output: "fatal: Unable to create 'index.lock': File exists." }],
    ["git commit -q --dry-run", 0],
    ["echo 'git commit -q'; echo git commit -q; git commit-graph write -q", 0],
    ["git rebase main", 0, { output: "Successfully rebased and updated refs/heads/topic." }],
    ["git cherry-pick a b", 2, { output: "[main 3a2b3c4] A\n[main 4a2b3c4] B" }],
  ];
  const ids = cases.map(([command, , result]) => claudeSession(box).prompt("go").bash(command, result).id);
  const counts = new Map(await stats(box, ["key", "commits"], ["--by", "session"]) as [string, number][]);
  assertEquals(cases.map(([command], nth) => [command, counts.get(ids[nth])]), cases.map((each) => each.slice(0, 2)));
});

test("the counts agree with xl and xr: with hooks' commands and expired sessions, without hidden ones", async (box) => {
  const session = claudeSession(box).prompt("go").bash("ls").bash("git commit -qm 'For Initech'");
  const payload = { tool_name: "Bash", tool_use_id: "toolu_lost", tool_input: { command: "curl initech.test" } };
  await box.hook(session.payload("PostToolUse", payload));
  const row = { session_id: crypto.randomUUID(), tool: "claude", dir: box.home, date: "2025-05-05 10:00", prompts: 7 };
  box.append(".xmarks/sessions.jsonl", `${JSON.stringify(row)}\n`);
  const counts = () => stats(box, ["sessions", "prompts", "commands", "commits"]);
  assertEquals(await counts(), [[2, 8, 3, 1]]);
  box.write(CONFIG, '{ "history": { "filter": "[Ii]nitech" } }');
  assertEquals(await counts(), [[2, 8, 1, 0]]);
});

test("a project has all of its worktrees, also one that was deleted", async (box) => {
  const shop = await Repo.create(box);
  const [cart, search] = [await shop.worktree("cart"), await shop.worktree("search")];
  for (const dir of [`${shop.dir}/src`, cart.dir, search.dir, "notes"]) claudeSession(box, { dir }).prompt("go");
  box.remove(search.dir);
  const rows = await stats(box, ["key", "sessions"], ["--by", "project"]);
  assertEquals(rows.sort(), [[box.path("notes"), 1], [shop.dir, 3]]);
});

test("costs come from the user's prices, and a missing price is never taken for nothing", async (box) => {
  spend(claudeSession(box).prompt("go"), [1e6, 2e6, 4e6, 8e6]);
  spend(codexSession(box).prompt("go"), [1e6, 1e6], { model: "gpt-5-mini" });
  assertEquals(await stats(box, ["cost"]), [[undefined]]);

  const opus = { input: 1, output: 10, cache_read: 0.25, cache_write: 2 };
  box.write(CONFIG, JSON.stringify({ prices: { "claude-opus-4-5": opus, "gpt-5": { input: 9, output: 9 } } }));
  assertEquals(await stats(box, ["key", "cost"], ["--by", "agent"]), [["claude", 38], ["codex", null]]);
  assertMatch(await box.ok(["xmarks", "stats"]), /Cost: +38\.00\+\nprices are missing for gpt-5-mini\n/);

  box.write(CONFIG, JSON.stringify({ prices: { "*": opus, "gpt-*": { input: 0.5, output: 1 } } }));
  assertEquals(await stats(box, ["cost"]), [[39.5]]);
});

test("xl and show give a session's model, tokens and active time, with those of its subagents", async (box) => {
  const session = at(claudeSession(box), "2026-03-02T10:00:00Z").prompt("go");
  spend(at(session, "2026-03-02T10:04:00Z"), [1200, 34_000, 5_600_000], { model: "opus" });
  await box.ok(["xl"]);
  const subagent = claudeSession(box, { id: session.id });
  subagent.path = session.path.replace(".jsonl", "/subagents/agent-a1.jsonl");
  spend(at(subagent, "2026-03-02T10:07:00Z"), [100, 1000], { model: "haiku" });

  const [row] = await box.json(["xl"]);
  assertEquals(["model", "active_seconds", ...TOKENS].map((name) => row[name]), ["opus", 420, 1300, 35_000, 5.6e6, 0]);
  for (const argv of [["xl", "-l"], ["xmarks", "show", session.hash]]) {
    const lines = "Model:   opus, haiku\nTokens:  1.3k input, 35k output, 5.6M cache read\nActive:  7m\n";
    assertStringIncludes(await box.ok(argv), lines);
  }
  assertStringIncludes(await box.ok(["xmarks", "show", session.hash, "--markdown"]), "- Active: `7m`");
});

test("a terminal gets a calendar and bars that fit it, and a pipe gets neither", async (box) => {
  for (let days = 0; days < 400; days += 19) {
    const dir = `a-project-with-a-very-long-name-결제-${days % 3}`;
    const session = claudeSession(box, { dir, time: Date.now() - (days * 1440 + 60) * MINUTE }).prompt(
      "결제 ".repeat(40),
    );
    spend(at(session, session.time + 500 * days), [1000, 2000, 3e6]);
  }
  box.write(CONFIG, '{ "prices": { "*": { "input": 3, "output": 15, "cache_read": 1 } } }');
  for (const columns of [40, 80, 160]) {
    const script = "xmarks stats; echo; for by in month project session; do xmarks stats --by $by -n 2; done; echo END";
    const terminal = await Terminal.open(box, ["sh", "-c", `${script}; read -r _`], { columns, rows: 70 });
    await terminal.shows("END");
    const screen = await terminal.screen("-J");
    assertEquals(screen.split("\n").filter((line) => displayWidth(line.trimEnd()) > columns), []);
    assertMatch(screen, /^Mon [·░▒▓█ ]+$[^]*^PROJECT +TOKENS +ACTIVE[^]*^PROJECT .*COST.*\n.*█ *\n.*\ntotal/m);
  }
  const piped = await box.ok(["sh", "-c", "xmarks stats; xmarks stats --by month"]);
  assert(!/[█░·]/.test(piped), piped);
  assertMatch(piped, /^total +22 +22 +0 +0 +22000 +44000 +66000000 /m);
});
