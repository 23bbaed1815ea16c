import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { test } from "./support/sandbox.ts";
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
