import { assertEquals, assertMatch, assertNotMatch, assertStringIncludes } from "@std/assert";
import { displayWidth } from "../lib/cli/view/width.ts";
import { lastWorkingDay } from "../lib/report/report.ts";
import { Repo } from "./support/repository.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { type ClaudeSession, claudeSession, codexSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";
import { answer, at, jsonOf, listTodos } from "./support/usage.ts";

const DAY = 86_400_000;
const SECRET = `ghp_${"a1B2c3D4e5".repeat(3)}f6G7h8`;

const report = (box: Sandbox, ...flags: string[]) => jsonOf(box, ["report", ...flags]);
const texts = (items: { text: string }[]) => items.map(({ text }) => text);
const commitsIn = ({ sessions }: { sessions: { commits: { id: string; subject: string }[] }[] }) =>
  sessions.flatMap(({ commits }) => commits.map(({ id, subject }) => `${id} ${subject}`));

/** Runs a command as the session's agent would. Each gets a minute of its own, in the transcript and in git. */
async function run(session: ClaudeSession, command: string) {
  const date = `${Math.floor((session.time += 60_000) / 1000) + 1} +0000`;
  const env = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  session.box.write(`${session.dir}/${crypto.randomUUID()}`, "x");
  const output = await session.box.ok(["sh", "-c", `git add -A && ${command}`], { cwd: session.dir, env });
  session.bash(command, { output });
}

Deno.test("the last working day of a weekend or a Monday is Friday", () => {
  const starts = [2, 3, 4, 5, 6, 7, 8].map((day) => new Date(lastWorkingDay(new Date(2026, 2, day, 9).getTime())));
  assertEquals(starts.map((date) => date.getDate()), [27, 2, 3, 4, 5, 6, 6]);
  assertEquals(starts.filter((date) => date.getHours() !== 0), []);
});

test("a report has only what happened in its range", async (box) => {
  const session = at(claudeSession(box), Date.now() - 20 * DAY).prompt("Speed up the import");
  answer(session, "Which format?", "CSV").bash("git commit -m Old", { output: "[main 1a2b3c4] Old" });
  session.reply("The import reads in batches.");
  const old = at(claudeSession(box), Date.now() - 19 * DAY).prompt("Something long ago");
  const none = await box.run(["xmarks", "report"]);
  assertEquals([none.code, none.stdout], [0, ""]);
  assertMatch(none.stderr, /nothing to report \(since .*the last session was on/);

  at(session, Date.now() - 60_000).prompt("Now the export");
  answer(session, "Which encoding?", "UTF-8").bash("git commit -m New", { output: "[main 2a2b3c4] New" });
  listTodos(session, ["Test large files"], ["Write the header"]).reply("The export streams its rows.");
  const told = async (...flags: string[]) => {
    const [project] = await report(box, ...flags);
    const { sessions, decisions, todos } = project;
    return [sessions.length, sessions[0].summary, commitsIn(project), decisions.length, texts(todos)];
  };
  assertEquals(await told(), [1, "The export streams its rows.", ["2a2b3c4 New"], 1, ["Test large files"]]);
  assertEquals(await told("--since", "30d", "--until", "10d"), [
    2,
    "The import reads in batches.",
    ["1a2b3c4 Old"],
    1,
    [],
  ]);
  assertStringIncludes(await box.ok(["xmarks", "report"]), "Decisions\n  - Which encoding? → UTF-8\n");
  assertStringIncludes(await box.ok(["xmarks", "report", "--session", old.hash]), "Something long ago");
});

test("each commit is given once, as git has it now, after amends and rebases and also if it was quiet", async (box) => {
  const main = await Repo.create(box);
  const cart = await main.worktree("cart");
  const session = claudeSession(box, { dir: cart.dir, branch: "cart" }).prompt("Build the cart");
  await run(session, "git commit -m 'Store teh cart'");
  await run(session, "git commit --amend -m 'Store the cart'");
  await run(session, "git commit -qm 'Sum the cart'");
  await run(session, "git commit -q --amend --no-edit");
  await run(session, `git commit -q -m "$(cat <<'EOF'\nEmpty the "cart"\n\nWith a body.\nEOF\n)"`);
  await run(session, 'what="Show the cart"; git commit -qm "$what"');
  session.bash("git commit -qm 'Nothing was staged' || true");
  const listed = async () => (await cart.git("log", "--reverse", "--format=%h %s", "main..")).split("\n");
  assertEquals(commitsIn((await report(box))[0]), await listed());

  await main.commit("By hand");
  await cart.git("rebase", "main");
  const later = claudeSession(box, { dir: cart.dir, time: session.time }).prompt("Mend the last message");
  await run(later, "git commit --amend -m 'Draw the cart'");
  const [project, ...others] = await report(box);
  assertEquals([project.dir, others], [main.dir, []]);
  assertEquals(commitsIn(project), await listed());
});

test("commits that git no longer has are told from the commands", async (box) => {
  claudeSession(box).prompt("go").bash("git commit -m Frist", { output: "[main 1a2b3c4] Frist" })
    .bash("git commit --amend -m First", { output: "[main 2a2b3c4] First" }).bash("git commit -qam 'Second one'")
    .bash("git commit -qm Refused", { exit: 1 });
  assertEquals(commitsIn((await report(box))[0]), ["2a2b3c4 First", "null Second one"]);
});

test("logs give the decisions, and the to-dos and blockers that are still open, by the filters", async (box) => {
  const shop = await Repo.on(box);
  const cart = await shop.worktree("cart");
  listTodos(claudeSession(box, { dir: shop.dir }).prompt("List the products"), ["Add photos", "Add a cart"]);
  codexSession(box, { dir: cart.dir, branch: "cart" }).prompt("Start the cart");
  await shop.write({
    decisions: ["Keep prices in cents"],
    todos: ["Add a cart", "Add a search"],
    open: ["Which VAT?"],
  });
  await cart.write({ blockers: ["No test account"] });
  await cart.log("done", "cart");

  const lists = async (...flags: string[]) =>
    (await report(box, ...flags)).map((it) => [it.decisions, it.todos, it.questions, it.blockers].map(texts));
  const all = [["Keep prices in cents"], ["Add a search", "Add photos"], ["Which VAT?"], ["No test account"]];
  assertEquals(await lists(), [all]);
  assertEquals(await lists("--branch", "cart"), [[[], [], [], ["No test account"]]]);
  assertEquals(await lists("--agent", "claude"), [[[], ["Add photos"], [], []]]);
  assertEquals(await lists("--dir", "elsewhere"), []);
  assertEquals(await lists("--since", "3d", "--until", "2d"), []);
  // No session was active in the last minutes, but the logs are new.
  assertEquals(await lists("--since", "10m"), [all.with(1, ["Add a search"])]);
});

test("secrets, filtered commands and deleted sessions are in no form of a report", async (box) => {
  const shop = await Repo.create(box);
  const session = claudeSession(box, { dir: shop.dir }).prompt("Rotate the keys");
  await run(session, `git commit -m 'Drop ${SECRET}'`);
  await run(session, "git commit -m 'Bill Initech'");
  listTodos(session, [`Revoke ${SECRET}`]).reply(`It was ${SECRET}`);
  const deleted = listTodos(claudeSession(box, { dir: shop.dir }).prompt("Resign"), ["Resign today"]);
  await box.ok(["xs", session.hash, `leaked ${SECRET}`]);
  await box.ok(["xd", deleted.hash], { stdin: "y\n" });
  box.write(".config/xmarks/config.jsonc", '{ "history": { "filter": "Initech" } }');
  for (const flags of [[], ["--markdown"], ["--json"]]) {
    const text = await box.ok(["xmarks", "report", ...flags]);
    assertMatch(text, /leaked [^]*It was [^]*Drop [^]*Revoke /);
    assertNotMatch(text, /a1B2c3D4e5|Initech|Resign/);
  }
});

test("Markdown keeps every text as text, and has a reply's words without its layout", async (box) => {
  const session = at(claudeSession(box, { dir: "my_shop" }), "2026-03-02T10:00:00Z").prompt(
    "Fix <img> in *all* `a_b` \x1b[31m",
  );
  listTodos(session, ["# of rows", "1. check [this](x)"]).bash("git commit -m '_init_'", {
    output: "[main 1a2b3c4] _init_",
  });
  at(session, "2026-03-02T10:03:00Z").reply(
    "## Done\n\nI changed **two** things:\n\n- The tag.\n- Its test\n\nRun:\n\n```sh\nmake\n```",
  );
  const text = await box.ok(["xmarks", "report", "--markdown", "--since", "2026-03-02", "--until", "2026-03-02"]);
  assertEquals(text.split("\n").filter(Boolean), [
    "# Mon Mar 2 2026",
    "1 session, 1 commit, 3m active.",
    "## my_shop",
    "- **Fix \\<img> in \\*all\\* `a_b` ␛\\[31m** (claude, main, 3m): I changed two things: The tag; Its test. Run.",
    "  - `1a2b3c4` \\_init\\_",
    "**To do**",
    "- \\# of rows",
    "- 1\\. check \\[this\\](x)",
  ]);
});

test("many scripted runs take one line, and a report fits its terminal", async (box) => {
  claudeSession(box, { branch: "a/long/branch" }).prompt("결제 페이지가 깨지는 문제 ".repeat(5)).reply(
    "Many words. ".repeat(90),
  );
  for (let nth = 0; nth < 5; nth++) claudeSession(box, { headless: true }).prompt("Review the diff");
  const terminal = await Terminal.open(box, ["sh", "-c", "xmarks report; read -r _"], { columns: 60, rows: 24 });
  await terminal.shows("5 scripted runs without a commit");
  const screen = await terminal.screen("-J");
  assertEquals(screen.split("\n").filter((line) => displayWidth(line.trimEnd()) > 60 || line.includes("Review")), []);
  assertEquals((await box.ok(["xmarks", "report", "--headless"])).match(/Review the diff/g)?.length, 5);
  assertEquals((await report(box))[0].sessions.length, 6);
  assertEquals((await report(box, "-n", "2"))[0].sessions.length, 2);
});
