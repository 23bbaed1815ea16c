import { assert, assertEquals, assertMatch, assertNotMatch, assertStringIncludes } from "@std/assert";
import { BIN, OLD_TOOLS, type Sandbox, test, TOOLS } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";

const HOUR = 3_600_000;
const TOKEN = `ghp_${"Ab3".repeat(12)}`;

async function samples(box: Sandbox) {
  const at = (hours: number, dir: string, id: string) => ({
    dir,
    id: `${id}00-0000-4000-8000-000000${id}`,
    time: Date.now() - hours * HOUR,
  });
  const starred = claudeSession(box, at(9, "infra", "aaa111")).prompt("upgrade postgres").reply("done");
  const refunds = claudeSession(box, at(5, "shop", "bbb222")).prompt("fix refunds");
  for (let nth = 0; nth < 30; nth++) {
    refunds.reply(nth === 15 ? `${"padding\n".repeat(200)}the Webhook fires twice` : `step ${nth}`).prompt(`go ${nth}`);
  }
  const korean = codexSession(box, at(3, "api", "ccc333")).prompt("🚀 결제 오류").reply("Straße geprüft");
  const scripted = claudeSession(box, { ...at(1, "api", "ddd444"), headless: true }).prompt("review the diff");
  await box.ok(["xs", starred.hash, "my note"]);
  for (const agent of ["claude", "codex"]) box.fake(agent, `echo "${agent} $* in \${PWD##*/}"`);
  return { starred, refunds, korean, scripted };
}

function inShell(box: Sandbox, line: string, options: Parameters<typeof Terminal.open>[2] = {}) {
  const script = `. '${BIN}/xmarks.sh'; ${line}; echo "status $? in \${PWD##*/}"; read -r _`;
  return Terminal.open(box, ["bash", "-c", script], { rows: 30, ...options });
}

/** The hashes that a search gives, in order. */
async function found(box: Sandbox, typed: string, cwd?: string) {
  const rows = await box.ok(["xmarks", "picker", "rows", "--", typed], { cwd, env: { NO_COLOR: "1" } });
  return Array.from(rows.matchAll(/^\S+\t(\w+)/gm), ([, hash]) => hash);
}

/** A PATH on which fzf is the one in `tools`, or is missing. */
function pathWith(box: Sandbox, tools?: string) {
  const folder = box.mkdir(`${box.root}/path`);
  const links = { tmux: TOOLS, bash: "/bin", env: "/usr/bin", nice: "/usr/bin", ...tools && { fzf: tools } };
  for (const [name, from] of Object.entries(links)) Deno.symlinkSync(`${from}/${name}`, `${folder}/${name}`);
  return `${box.root}/fakes:${BIN}:${folder}`;
}

for (const [version, tools] of [["current", TOOLS], ["older", OLD_TOOLS]]) {
  test(`the ${version} fzf searches live, previews the hit and resumes the choice`, async (box) => {
    const { refunds } = await samples(box);
    // Options of the user's that would change the order or the answer, and a shell that cannot run our commands.
    const FZF_DEFAULT_OPTS = "--tac --multi --print-query --expect=f1 --select-1 --preview-window=hidden";
    const env = { PATH: pathWith(box, tools), FZF_DEFAULT_OPTS, SHELL: "/bin/false" };
    const terminal = await inShell(box, "xg", { env });
    await terminal.shows(/ccc333.*🚀 결제 오류\n.*bbb222.*\n.*aaa111\*.*my note \(upgrade postgres\)\n.*ddd444/);
    await terminal.type("'$(touch made) `touch made`");
    await terminal.shows("no session matches");
    await terminal.press("C-u");
    await terminal.type("webhook");
    await terminal.shows(/webhook .* 1\/1[^]*go 14[^]*the Webhook fires twice[^]*go 15/);
    await terminal.press("Enter");
    await terminal.shows(`claude --resume ${refunds.id} in shop\nstatus 0 in shop`);
    assert(!box.exists("made"));
  });

  test(`the keys of the ${version} fzf star, narrow, read and leave`, async (box) => {
    const { starred, korean } = await samples(box);
    const rowOf = (id: string) => box.rows().find((row) => row.session_id === id);
    box.fake("less", `while read -r line; do echo "paged $line"; done; read -r _ </dev/tty`);
    const terminal = await inShell(box, "xg", { cwd: "shop", columns: 160, env: { PATH: pathWith(box, tools) } });
    await terminal.shows("Straße");
    await terminal.press("C-s");
    await terminal.shows(/ccc333\*/);
    await terminal.press("Down", "Down");
    await terminal.shows(/│ my note/);
    await terminal.press("C-s");
    // The row stays under the cursor.
    await terminal.shows(/│ my note[^]*aaa111 /);
    assertEquals([rowOf(starred.id).starred, rowOf(starred.id).note], [false, "my note"]);
    assertEquals((await box.json(["xl", "-s"])).map(({ hash, kept }) => [hash, kept]), [[korean.hash, true]]);

    await terminal.press("C-t");
    await terminal.shows(/1\/1[^]*this project\).*\n.*bbb222/);
    await terminal.press("C-t");
    await terminal.shows(/4\/4/);
    await terminal.press("C-f");
    await terminal.shows(/1\/1[^]*only stars\).*\n.*ccc333/);
    await terminal.press("C-o");
    await terminal.shows("paged Straße geprüft");
    await terminal.press("Enter");
    await terminal.shows("SUMMARY");
    await terminal.press("C-c");
    assertNotMatch(await terminal.shows("status 1 in shop"), /--resume/);
  });

  test(`the keys of the ${version} fzf edit a note, and delete after asking`, async (box) => {
    const { starred, refunds } = await samples(box);
    const terminal = await inShell(box, "xg --agent claude", { env: { PATH: pathWith(box, tools) } });
    await terminal.shows(/3\/3[^]*--agent claude\).*\n.*bbb222/);
    await terminal.press("C-e");
    await terminal.shows("note>");
    await terminal.enter("it's $(odd) {q}");
    await terminal.shows(/3\/3[^]*bbb222\*.*it's \$\(odd\) \{q\} \(fix refunds\)/);
    await terminal.press("C-e");
    await terminal.shows("note> it's $(odd) {q}");
    await terminal.press("C-u", "C-c");
    await terminal.shows("SUMMARY");
    assertEquals(box.rows().find((row) => row.session_id === refunds.id).note, "it's $(odd) {q}");

    for (const [answer, count] of [["", "3/3"], ["y", "2/2"]]) {
      await terminal.press("C-x");
      await terminal.shows("delete bbb222 (");
      await terminal.enter(answer);
      await terminal.shows(count);
    }
    await terminal.press("Enter");
    assertNotMatch(await terminal.shows(`claude --resume ${starred.id} in infra`), /note>|delete/);
  });
}

test("words open the picker on that search, also without the shell function", async (box) => {
  const { korean } = await samples(box);
  const terminal = await Terminal.open(box, ["sh", "-c", "xg 'STRASSE geprüft' api -- --flag; read -r _"]);
  await terminal.shows(/"STRASSE geprüft" api .* 1\/1[^]*ccc333/);
  await terminal.press("Enter");
  await terminal.shows(`codex resume ${korean.id} --flag in api`);
});

test("without fzf, a numbered list asks for a number or for words", async (box) => {
  const { korean } = await samples(box);
  const terminal = await inShell(box, "xg", { env: { PATH: pathWith(box) } });
  await terminal.shows(/1 {2}ccc333[^]*3 {2}aaa111\*.*\n4 {2}ddd444.*\nNumber/);
  await terminal.enter("9");
  await terminal.shows("The list ends at 4.");
  await terminal.enter("nowhere");
  await terminal.shows("No session matches.");
  await terminal.enter("결제");
  await terminal.shows(/1 {2}ccc333.*\nNumber/);
  await terminal.enter("1");
  await terminal.shows(`codex resume ${korean.id} in api\nstatus 0 in api`);
});

test("an fzf that is too old gives way to the list, which Enter leaves", async (box) => {
  await samples(box);
  box.fake("fzf", "echo 'unknown action: reload-sync' >&2; exit 2");
  const terminal = await inShell(box, "xg");
  await terminal.shows(/0\.38 or later[^]*Number/);
  await terminal.press("Enter");
  await terminal.shows("status 1 in home");
});

test("without a terminal, xg lists and fails, even if only one session matches", async (box) => {
  assertStringIncludes((await box.run(["xg"])).stderr, "no sessions yet");
  await samples(box);
  for (const result of [await box.run(["xg", "webhook"]), await box.shell("bash", "xg webhook")]) {
    assertEquals(result.code, 1);
    assertMatch(result.stdout, /^HASH.*\nbbb222 .*\n$/);
    assertStringIncludes(result.stderr, "no terminal");
  }
  const none = await box.run(["xg", "no", "such"]);
  assertEquals([none.code, none.stdout], [1, ""]);
  assertStringIncludes(none.stderr, 'no session matches "no such"');
});

test("the list is ranked as it is typed, with slips, word forms, phrases and signs", async (box) => {
  await samples(box);
  claudeSession(box, { id: "eee555", dir: "shop/web", branch: "feat/ÉCLAIR", time: Date.now() - 20 * HOUR })
    .prompt('webhook "docs" 100%').bash("echo commandword");
  // The picker refreshes the index once, when it opens.
  await box.run(["xg", "webhook"]);
  const expected = {
    "webhook": ["eee555", "bbb222"],
    "webh": ["eee555", "bbb222"],
    "webhok": ["eee555", "bbb222"],
    "shop webhook twice": ["bbb222", "eee555"],
    "refunded": ["bbb222"],
    '"fires twice': ["bbb222"],
    '"twice fires"': [],
    "결제": ["ccc333"],
    ["결제".normalize("NFD")]: ["ccc333"],
    "éclair": ["eee555"],
    "ddd44": ["ddd444"],
    "%": ["eee555"],
    "commandword": ["eee555"],
    "zebra": [],
    "* webhook": [],
    "* postgres": ["aaa111"],
  };
  for (const [typed, hashes] of Object.entries(expected)) assertEquals(await found(box, typed), hashes, typed);
  assertEquals(await found(box, ".", "shop"), ["bbb222", "eee555"]);
  const preview = (typed: string) =>
    box.ok(["xmarks", "picker", "preview", "--", "eee555", typed], { env: { NO_COLOR: "1" } });
  assertStringIncludes(await preview("webhok"), 'took "webhok" as "webhook"');
  assertMatch(await preview("commandword"), /\nran .*\n {2}echo commandword\n/);
});

test("all sessions are listed, and a search says when it shows only the best", async (box) => {
  for (let nth = 0; nth < 180; nth++) {
    claudeSession(box, { time: Date.now() - nth * HOUR }).prompt(`task ${nth}`).reply(nth < 170 ? "common" : "rare");
  }
  const newestFirst = (await box.json(["xl", "-ar"])).map(({ hash }) => hash.slice(0, 6));
  assertEquals((await found(box, "")).map((hash) => hash.slice(0, 6)), newestFirst);
  await box.run(["xg", "task"]);
  assertEquals((await found(box, "common")).length, 100);
  const rare = (await found(box, "rare task")).slice(0, 10).map((hash) => hash.slice(0, 6));
  assertEquals(rare.sort(), newestFirst.slice(170).sort());
  assertStringIncludes(await box.ok(["xmarks", "picker", "rows", "--", "task"]), "(best 100)");
  const terminal = await inShell(box, "xg");
  await terminal.shows("180/180");
});

test("rows and previews mask credentials and pass on no control character", async (box) => {
  const key = `-----BEGIN PRIVATE KEY-----\n${"SECRETLINE\n".repeat(40)}-----END PRIVATE KEY-----`;
  const session = claudeSession(box, { id: "odd\tid 'x'", dir: "a\nb\x1b[2J" })
    .prompt(`use ${TOKEN}\x1b]0;title\x07\nnext\tline`).reply(`${key} needle ${TOKEN}`);
  const env = { NO_COLOR: "1" };
  const rows = await box.ok(["xmarks", "picker", "rows", "--", "needle"], { env });
  const [, row, end] = rows.split("\n");
  assertEquals([row.split("\t").length, end], [2, ""]);
  const preview = await box.ok(["xmarks", "picker", "preview", "--", row.split("\t")[0], "needle"], { env });
  assertStringIncludes(preview, "[redacted] needle [redacted]");
  for (const leak of [TOKEN, "SECRETLINE", "\x1b", "\x07"]) assert(!(rows + preview).includes(leak), leak);
  await box.ok(["xmarks", "picker", "star", "--", row.split("\t")[0]]);
  assertEquals(box.rows().map((row) => [row.session_id, row.starred]), [[session.id, true]]);
});

test("the picker lists waiting sessions, then the latest, then scripted runs, and takes xl's filters", async (box) => {
  const { refunds, korean } = await samples(box);
  const listed = async (...args: string[]) =>
    (await box.run(["xg", ...args], { cwd: "api" })).stdout.match(/^[a-f]{3}\d{3}/gm)?.join(" ");
  await box.ok(["xs", korean.hash, "-t", "bug"]);
  const expected = {
    "": "ccc333 bbb222 aaa111 ddd444",
    "--headless": "ddd444 ccc333 bbb222 aaa111",
    "--here": "ccc333 ddd444",
    "-s": "ccc333 aaa111",
    "--tag bug": "ccc333",
    "--since 6h --agent claude": "bbb222 ddd444",
    "--since 6h postgres": undefined,
  };
  for (const [flags, hashes] of Object.entries(expected)) {
    assertEquals(await listed(...flags.split(" ").filter(Boolean)), hashes, flags);
  }
  const record = { pid: Deno.pid, sessionId: refunds.id, status: "waiting", waitingFor: "permission prompt" };
  box.write(`.claude/sessions/${Deno.pid}.json`, JSON.stringify(record));
  assertEquals(await listed(), "bbb222 ccc333 aaa111 ddd444");
  const terminal = await inShell(box, "xg");
  await terminal.shows(/SUMMARY.*\n.*bbb222 +waiting[^]*waiting.* \(permission prompt\)/);
});

test("rows give the day of a recent session, and no style ends with a code that fzf 0.38 ignores", async (box) => {
  const session = claudeSession(box, { time: Date.now() - 290 * 24 * HOUR }).prompt("recent").reply("needle");
  claudeSession(box, { time: Date.now() - 800 * 24 * HOUR, headless: true }).prompt("old");
  await box.ok(["xl"]);
  const rows = await box.ok(["xmarks", "picker", "rows", "--", ""]);
  assertMatch(rows, / [A-Z][a-z]{2} \d\d .*recent\n.* 2y .*old/);
  const preview = await box.ok(["xmarks", "picker", "preview", "--", session.id, "needle"]);
  assertStringIncludes(preview, "\x1b[1mrecent\x1b[0m");
  assert(!(rows + preview).includes("\x1b[22m"));
});

test("the list of commands shows age, directory and exit code, and searches only the command", async (box) => {
  claudeSession(box, { dir: "shop", time: Date.now() - 5.5 * HOUR }).prompt("go").bash("make shop").bash("make\ttest", {
    exit: 2,
  });
  const terminal = await inShell(box, "xr --pick=literal; echo");
  await terminal.shows(/AGE +DIR +EXIT +COMMAND\n.* 5h +shop +2 +make test.*\n.* 5h +shop +0 +make shop/);
  await terminal.type("shop");
  await terminal.shows("1/2");
  await terminal.press("Enter");
  await terminal.shows(/^make shop\nstatus/m);
});
