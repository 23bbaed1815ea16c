import { assert, assertEquals } from "@std/assert";
import { stripAnsiCode } from "@std/fmt/colors";
import { markdownHtml } from "../lib/cli/view/markdown/for_page.ts";
import { markdownLines } from "../lib/cli/view/markdown/for_terminal.ts";
import { displayWidth } from "../lib/cli/view/width.ts";
import { REPLY } from "./support/details.ts";

Deno.test("what only looks like emphasis or a link stays as it was written", () => {
  for (
    const text of [
      "snake_case_name and _private or __init__.py",
      "2*3*4 and a * b * c",
      "src/**/*.ts and lib/**/*.js, *.md or *.txt",
      "f(*args, **kwargs)",
      "~/a and ~/b, ~5 to ~9",
      "handlers[0](event) and [redacted]",
      "an `open tick and **open stars",
      "#12 and C:\\Users\\me",
    ]
  ) assertEquals(markdownHtml(text), `<p>${text}</p>`);
});

Deno.test("emphasis nests, and code keeps its marks", () => {
  for (
    const [text, html] of [
      ["***a***", "<em><strong>a</strong></em>"],
      ["**a *b***", "<strong>a </strong><strong><em>b</em></strong>"],
      ["**`a`:** b", "<strong><code>a</code></strong><strong>:</strong> b"],
      ["**중요**합니다", "<strong>중요</strong>합니다"],
      ["`` `*a*` `` \\*b\\*", "<code>`*a*`</code> *b*"],
      ["https://a.example/_b_/c.", "<u>https://a.example/_b_/c</u>."],
      ["![a](b_(c).png)", "<u>a</u><small> (b_(c).png)</small>"],
    ]
  ) assertEquals(markdownHtml(text), `<p>${html}</p>`);
});

Deno.test("lists keep their numbers and their code, and tables all of their cells", () => {
  assertEquals(
    markdownHtml("Do:\n3. a\n\n   ```sh\n   # b\n   ```\n7. c\n\nd\n~~~\n- open"),
    '<p>Do:</p><ol><li value="3"><p>a</p><pre><code># b</code></pre></li><li value="7"><p>c</p></li></ol>' +
      "<p>d</p><pre><code>- open</code></pre>",
  );
  const cells = markdownHtml("a | b\n-|-\nc \\| d | e | f\n| g").replace(/<t[hd][^>]*>/g, "[").replace(/<.*?>/g, "");
  assertEquals(cells, "[a[b[c | d[e | f[g[");
});

Deno.test("at any width, lines fit and no letter is lost", () => {
  const letters = (text: string) => new Set(text.match(/\p{L}/gu));
  for (let width = 12; width < 80; width++) {
    const lines = markdownLines(REPLY, width).map(stripAnsiCode);
    assert(lines.every((line) => displayWidth(line) <= width), `${width}:\n${lines.join("\n")}`);
    assertEquals(letters(lines.join("")), letters(REPLY));
  }
});

Deno.test("long runs of marks are rendered like any text", () => {
  for (
    const unit of ["> ", "- ", "*a ", "*a* ", "[", "[a](", "`", "` ``", "|", "|a\n|-\n", " ", "http://", "\\", "-"]
  ) {
    const text = `${unit.repeat(20_000)}\nend`;
    assert(markdownHtml(text).includes("end") && markdownLines(text, 60).join("").includes("end"), unit);
  }
});
