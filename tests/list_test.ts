import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { type Sandbox, test, toLines } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const titles = async (box: Sandbox, ...args: string[]) => (await box.json(["xl", ...args])).map((row) => row.title);

test("an empty xl says where it looked, and a bare xmarks gives help", async (box) => {
  const { code, stdout, stderr } = await box.run(["xl"]);
  assertEquals([code, stdout], [0, ""]);
  assertMatch(stderr, /~\/\.claude[^]*~\/\.codex/);
  assertMatch(await box.ok(["xmarks"]), /xl {2}list[^]*doctor/);
  assertMatch(await box.ok(["xl", "--version"]), /^xmarks \d+\.\d+\.\d+\n$/);
});

test("every command has help, and refuses an unknown flag with status 2", async (box) => {
  const names = (await box.ok(["xmarks", "complete", "--", ""])).trim().split("\n").map((line) => line.split("\t")[0]);
  assert(names.length >= 20);
  for (const name of names) {
    assertMatch(await box.ok(["xmarks", name, "--help"]), /^Usage: x[^]*--help/);
    const { code, stderr } = await box.run(["xmarks", name, "--nonsense"]);
    assertEquals([code, /unknown flag --nonsense/.test(stderr)], [2, true], name);
  }
  for (const bad of [["-n"], ["-n", "x"], ["--json=1"], ["--since", "2026-02-30"], ["--agent", "hal"], ["-E", "("]]) {
    const { code, stderr } = await box.run(["xl", ...bad]);
    assertEquals([code, stderr.trim().split("\n").length], [2, 1], stderr);
  }
});

test("the table has its columns, cap and footer", async (box) => {
  for (let nth = 0; nth < 22; nth++) {
    claudeSession(box, { time: Date.now() - (30 - nth) * MINUTE }).prompt(`task ${nth}`);
  }
  const last = claudeSession(box, { id: "abcdef00", dir: box.home, time: Date.now() }).prompt("x".repeat(60));
  claudeSession(box, { headless: true }).prompt("scripted");
  claudeSession(box).user("<command-name>/exit</command-name>");
  await box.ok(["xs", last.hash]);
  const lines = (await box.ok(["xl"])).trimEnd().split("\n");
  assertEquals(lines[0], `HASH     DIR      SUMMARY${" ".repeat(47)}PROMPTS  AGE`);
  assertEquals(lines.slice(20), [
    `abcdef*  ~        ${"x".repeat(49)}...        1  now`,
    "showing last 20 of 23 (-a for all); 1 scripted run hidden (--headless)",
  ]);
  assertEquals((await titles(box, "-a")).length, 24);
  assertEquals(await titles(box, "scripted"), ["scripted"]);
  assertEquals(await titles(box, "task", "-rn2"), ["task 21", "task 20"]);
  assertEquals(await titles(box, "-E", "task 1[12]$"), ["task 11", "task 12"]);
  const capped = await box.run(["xl", "--json"], { env: { XMARKS_XL_LIMIT: "3" } });
  assertEquals([capped.stdout.split("\n").length, capped.stderr], [4, "xl: showing last 3 of 23 (-a for all)\n"]);
  assertMatch(await box.ok(["xl", "-s"], { env: { XMARKS_NOTE_MAXLEN: "10" } }), / x{7}\.\.\. /);
});

test("xl -l shows each session in full, newest first", async (box) => {
  const older = codexSession(box, { home: ".codex-work", time: Date.UTC(2026, 6, 5, 10) }).prompt("word ".repeat(20));
  const newer = claudeSession(box).prompt("new");
  await box.ok(["xs", older.hash]);
  const text = await box.ok(["xl", "--full"]);
  assert(text.startsWith(`session ${newer.id}\nTool:    claude\nHash:    ${newer.hash}\nAccount: default\n`));
  assertStringIncludes(text, `session ${older.id}\nStarred: yes\nTool:    codex\n`);
  assertStringIncludes(text, "Account: work\nDir:     ~/project\nBranch:  main\nDate:    2026-07-05 10:00\n\n");
  assertStringIncludes(text, `\n    ${"word ".repeat(15).trim()}\n    word`);
});

test("AGE follows the last message, not the file or the time zone", async (box) => {
  for (const age of [3.5 * DAY, 5.5 * HOUR, 0]) claudeSession(box, { time: Date.now() - age }).prompt("aged");
  claudeSession(box, { time: Date.UTC(2020, 6, 5, 3) }).prompt("aged").raw({ type: "mode" });
  for (const command of [["xl"], ["xf", "aged"]]) {
    const table = await box.ok(command, { env: { TZ: "Asia/Tokyo", LANG: "C" } });
    assertMatch(table, /Jul 05 2020\n.* 3d\n.* 5h\n.* now\n/);
  }
  box.write(
    ".xmarks/sessions.jsonl",
    toLines([{ session_id: "r1", date: "2019-01-01 09:00" }, { session_id: "r2", date: "soon" }]),
  );
  assertMatch(await box.ok(["xl"]), /r2 .* soon\n/);
  assertEquals((await box.json(["xl", "r1"]))[0].updated, "2019-01-01T09:00:00.000Z");
  assertEquals((await box.json(["xl", "r1"], { env: { TZ: "Asia/Tokyo" } }))[0].updated, "2019-01-01T00:00:00.000Z");
});

test("filters narrow xl, xf, xj and xr alike", async (box) => {
  await box.ok([
    "sh",
    "-c",
    "git init -q app && cd app && git commit -q --allow-empty -m a && git worktree add -q ../tree",
  ]);
  const make = (name: string, options: object) =>
    claudeSession(box, options).prompt(`item ${name}`).bash(`item ${name}`, { job: name });
  const sessions = {
    sub: make("sub", { dir: "app/sub", time: Date.UTC(2026, 6, 20, 23) }),
    tree: make("tree", { dir: "tree", branch: "fix", time: Date.now() - 2 * DAY }),
    other: make("other", { dir: "app-2", home: ".claude-work" }),
  };
  await box.ok(["xs", sessions.tree.hash]);
  const cases: [string[], (keyof typeof sessions)[]][] = [
    [["--here"], ["sub", "tree"]],
    [["--dir", "~/app/"], ["sub"]],
    [["--branch=fix"], ["tree"]],
    [["--account", "work"], ["other"]],
    [["--agent", "claude", "-r"], ["other", "tree", "sub"]],
    [["--since", "3d"], ["tree", "other"]],
    [["--until", "2026-07-20"], ["sub"]],
    [["--session", sessions.other.hash], ["other"]],
    [["-s"], ["tree"]],
    [["-n", "1", "--headless"], ["other"]],
  ];
  await Promise.all(["xl", "xf", "xj", "xr"].map(async (command) => {
    for (const [flags, names] of cases) {
      const rows = await box.json([command, "item", ...flags], { cwd: "app/sub" });
      assertEquals(rows.map((row) => row.session_id), names.map((name) => sessions[name].id), `${command} ${flags}`);
    }
  }));
});

test("--json has the documented fields", async (box) => {
  claudeSession(box).prompt("fields").bash("fields", { job: "b1" });
  const listed =
    "session_id hash tool home host account dir branch title note summary detail starred prompts started " +
    "updated reason live headless kept transcript tags state waiting_for state_since";
  const ran = "session_id hash tool ts cwd command exit_code background by";
  const used = "model active_seconds input_tokens output_tokens cache_read_tokens cache_write_tokens";
  const expected = {
    xl: `${listed} ${used}`,
    xf: `${listed} match matches matched_at`,
    xr: ran,
    xj: `${ran} status output`,
  };
  for (const [command, fields] of Object.entries(expected)) {
    assertEquals(Object.keys((await box.json([command, "fields"]))[0]).join(" "), fields);
  }
});

test("the title is the note, the name, the summary, the agent's title or the first prompt", async (box) => {
  const session = claudeSession(box).prompt("first prompt").raw({ type: "ai-title", aiTitle: "agent title" });
  assertEquals(await titles(box), ["agent title"]);
  assertEquals((await box.json(["xl"], { env: { XMARKS_AUTOSUMMARY: "first" } }))[0].title, "first prompt");
  box.write(
    ".xmarks/sessions.jsonl",
    toLines([{ session_id: session.id, summary: "by model", summary_source: "model" }]),
  );
  assertEquals(await titles(box), ["by model"]);
  session.raw({ type: "custom-title", customTitle: "my name" });
  assertEquals(await titles(box), ["my name"]);
  await box.ok(["xs", session.hash, "my note"]);
  assertEquals(await titles(box), ["my note"]);
});

test("homes come from variables or config.jsonc, and count once however they are linked", async (box) => {
  claudeSession(box).prompt("usual");
  claudeSession(box, { home: "a" }).prompt("in a");
  codexSession(box, { home: "b" }).prompt("in b");
  Deno.symlinkSync(box.path(".claude"), box.path(".claude-link"));
  Deno.symlinkSync(box.path(".claude/projects"), `${box.mkdir(".claude-shared")}/projects`);
  const seen = async (env = {}) =>
    (await box.json(["xl"], { env })).map((row) => `${row.title} ${row.account} ${row.prompts}`).sort();
  assertEquals(await seen(), ["usual default 1"]);
  assertEquals(await seen({ XMARKS_CONFIG_DIRS: "~/a:~/a/:/nowhere", XMARKS_CODEX_HOMES: box.path("b") }), [
    "in a a 1",
    "in b b 1",
  ]);
  assertEquals(await seen({ CODEX_HOME: box.path("b") }), ["in b b 1", "usual default 1"]);
  box.write(".config/xmarks/config.jsonc", '\ufeff// mine\r\n{\r\n\r\n"claude": {"homes": ["~/a"],},\r\n}');
  assertEquals(await seen(), ["in a a 1"]);
  assertEquals(await seen({ XMARKS_CONFIG_DIRS: "~/.claude" }), ["usual default 1"]);
});

test("a mistake in config.jsonc names the file and key, and stops nothing", async (box) => {
  claudeSession(box).prompt("still here");
  const mistakes = {
    '{"list": {"limit": "many"}}': '"list.limit" must be',
    '{"lsit.limit": 1}': '"lsit.limit" is not',
    "{": "cannot be read",
  };
  for (const [text, complaint] of Object.entries(mistakes)) {
    const path = box.write(".config/xmarks/config.jsonc", text);
    const { code, stdout, stderr } = await box.run(["xl"]);
    assertEquals([code, stdout.includes("still here"), stderr.includes(path), stderr.includes(complaint)], [
      0,
      true,
      true,
      true,
    ]);
  }
  box.write(".config/xmarks/config.jsonc", "// nothing yet");
  await box.ok(["xl"]);
});

test("control characters and newlines never reach the output", async (box) => {
  const hostile = "a\x1b]0;title\x07\x1b[2J\x9b\u202e\0b\nphantom";
  const session = claudeSession(box, { dir: "d\x1b[31m\nir", id: "ab\x1b[1mc\nd" }).prompt(hostile).bash(hostile, {
    job: "j",
  });
  const { code, stdout, stderr } = await box.run(["xs", "my\nnote\x1b[2J"], { cwd: session.dir });
  assertMatch(`${code} ${stdout}${stderr}`, /^0 starred \P{Cc}*\nxs: warning: cannot keep \P{Cc}*\n$/u);
  const outputs = [["xl"], ["xl", "-l"], ["xl", "--json"], ["xf", "phantom"], ["xj"], ["xj", "-l"], ["xq"], [
    "xg",
    "--print",
    session.id,
  ]];
  for (const command of outputs) {
    assertEquals(
      (await box.ok(command, { cwd: session.dir })).match(/(?!\n)[\p{Cc}\u202e]/u),
      null,
      String(command),
    );
  }
  assertMatch(await box.ok(["xl"]), /^HASH.*\n.*\*.*my note.*\n$/);
});

test("a closed pipe ends the output quietly", async (box) => {
  box.write(".xmarks/sessions.jsonl", toLines(Array.from({ length: 1000 }, (_, nth) => ({ session_id: `id${nth}` }))));
  assertEquals(await box.ok(["bash", "-c", "set -o pipefail; xl -a --json | head -c 1"]), "{");
});

test("a terminal gets colour and the pager, unless NO_COLOR is set", async (box) => {
  const { hash } = claudeSession(box).prompt("shown");
  const screenOf = async (env: Record<string, string>) => {
    const terminal = await Terminal.open(box, ["sh", "-c", "xl; sleep 60"], { env });
    await terminal.shows("shown");
    return terminal.screen("-e");
  };
  assertStringIncludes(await screenOf({}), `\x1b[33m${hash}`);
  assert(!(await screenOf({ NO_COLOR: "1" })).includes("\x1b"));
  assertStringIncludes(await screenOf({ PAGER: "sed s/^/paged:/" }), "paged:");
});

test("a long session gets the title that another file has for one of its records", async (box) => {
  const session = claudeSession(box).prompt("go");
  for (let nth = 0; nth < 2100; nth++) session.reply("More.");
  const leafUuid = JSON.parse(box.read(session.reply("Done.").path).trim().split("\n").at(-1)!).uuid;
  claudeSession(box).raw({ type: "summary", summary: "The long one", leafUuid }).prompt("other");
  assertEquals((await box.json(["xl", "--session", session.id]))[0].title, "The long one");
});
