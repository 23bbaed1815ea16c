import { assert, assertEquals, assertMatch, assertNotMatch, assertStringIncludes } from "@std/assert";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";

const TITLES = [
  "plain words ".repeat(12),
  "모바일 결제 페이지가 깨지는 문제를 고쳐 주세요 ".repeat(4),
  `a${"会议记录".repeat(30)}`,
  "🚀 ship 🎉✨ it ".repeat(12),
  "한글 자모 cafe\u0301 ".repeat(12).normalize("NFD"),
];

for (const columns of [80, 160]) {
  test(`tables and paragraphs with wide characters line up in ${columns} columns`, async (box) => {
    for (const [nth, title] of TITLES.entries()) {
      const options = {
        dir: nth % 2 ? "아주-긴-프로젝트-이름-🚀-그리고-더" : "shop",
        time: Date.now() - 5.5 * 3_600_000,
      };
      (nth === 0 ? codexSession : claudeSession)(box, options).prompt(`${title} needle ${title}`);
    }
    const open = (script: string) => Terminal.open(box, ["sh", "-c", `${script}; read -r _`], { columns, rows: 70 });

    for (const line of ["xl", "xf needle"]) {
      // The terminal itself measures each line: the cursor stays where the line ends.
      const terminal = await open(`${line}; echo end`);
      await terminal.shows("\nend");
      const lines = (await terminal.screen("-J")).split("\n").slice(0, -1).map((text) => text.trimEnd());
      assertEquals(lines.length, TITLES.length + 1);
      assertEquals((await terminal.screen()).split("\n").length, lines.length + 1, "a line wrapped");
      const ends = new Set();
      for (const [nth, text] of lines.entries()) {
        box.write("line", text);
        const ruler = await Terminal.open(box, ["sh", "-c", "cat line; read -r _"], { columns: 300 });
        await ruler.shows(nth ? /5h$/ : /AGE$/);
        ends.add((await ruler.tmux("display", "-p", "#{cursor_x}")).stdout);
      }
      assertEquals(ends.size, 1, `${[...ends]}\n${lines.join("\n")}`);
    }

    const long = await open("xl -l; echo end");
    const screen = await long.shows("\nend");
    assertStringIncludes(screen, "    모바일 결제");
    assertEquals((await long.screen("-J")).split("\n").length, screen.split("\n").length, "a line wrapped");
    assert(!screen.includes("\ufffd"));
  });
}

async function screenOf(box: Sandbox, line: string, columns: number) {
  const terminal = await Terminal.open(box, ["sh", "-c", `${line}; echo end; read -r _`], { columns, rows: 70 });
  return (await terminal.shows(/^end$/m)).split("\n").slice(0, -1);
}

test("directories keep the part that tells them apart", async (box) => {
  const dirs = {
    "shop-feature-checkout-v2": "v2",
    "shop-feature-checkout-tax": "tax",
    "platform-services-billing-worktree-of-main": "billing",
    "platform-services-search-worktree-of-main": "search",
    "trees/1a2b/api": "1a2b/api",
    "trees/9f8e/api": "9f8e/api",
  };
  for (const [nth, dir] of Object.keys(dirs).entries()) {
    claudeSession(box, { dir, time: Date.now() - (10 - nth) * 60_000 }).prompt(TITLES[0]);
  }
  const dirsIn = (lines: string[]) => lines.slice(1).map((line) => line.split(/ +/)[1]);
  const shown = dirsIn(await screenOf(box, "xl", 80));
  for (const [nth, part] of Object.values(dirs).entries()) assertStringIncludes(shown[nth], part);
  const piped = dirsIn((await box.ok(["xl"])).trimEnd().split("\n"));
  assertEquals(piped, [
    ...Object.keys(dirs).slice(0, 2),
    "platform-services-billing...",
    "platform-services-search-...",
    "api",
    "api",
  ]);
});

test("a wide terminal is filled and shows the branch, unless text.width is set", async (box) => {
  const session = claudeSession(box, { branch: "fix/refunds" }).prompt(TITLES[0].repeat(2));
  await box.ok(["xs", session.hash, "-t", "bug"]);
  const [header, row] = await screenOf(box, "xl", 160);
  assertMatch(header, /DIR +BRANCH +SUMMARY/);
  assertMatch(row, /fix\/refunds +plain words .*\.\.\. #bug /);
  assertEquals(row.length, 160);
  assertNotMatch((await screenOf(box, "xl", 80))[0], /BRANCH/);
  assertNotMatch(await box.ok(["xl"]), /BRANCH|#bug/);
  assert((await screenOf(box, "XMARKS_NOTE_MAXLEN=40 xl", 160))[1].length < 90);
});

test("on a terminal, messages break between words", async (box) => {
  const line = "xs 1234ab; xl --since whenever";
  const { stderr } = await box.run(["sh", "-c", line]);
  const lines = await screenOf(box, line, 40);
  assert(lines.length > 4);
  assertEquals(lines.join(" "), stderr.trimEnd().replaceAll("\n", " "));
});

test("help fits the terminal even when a shell function captures it", async (box) => {
  const lines = await screenOf(box, `printf '%s\\n' "$(xmarks go --help)"`, 80);
  assertEquals(lines.join(" ").split(/\s+/), (await box.ok(["xmarks", "go", "--help"])).trim().split(/\s+/));
});
