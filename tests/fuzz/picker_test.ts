import { assert, assertEquals } from "@std/assert";
import { stripAnsiCode } from "@std/fmt/colors";
import { parseSearch, toggleSign } from "../../lib/cli/picker/search.ts";
import { highlight } from "../../lib/cli/view/highlight.ts";
import { forTerminal } from "../../lib/cli/view/terminal.ts";
import { fold } from "../../lib/core/text.ts";
import { Random } from "../support/random.ts";

const PIECES = [
  ".",
  ". ",
  "* ",
  '"',
  " ",
  " ",
  "\t",
  "a",
  "B",
  "ß",
  "ss",
  "İ",
  "é",
  "e\u0301",
  "한",
  "\u1112\u1161",
  "🚀",
  "ﬁ",
];

Deno.test("any typed search parses, toggles its signs and highlights without changing the text", () => {
  const random = new Random(Number(Deno.env.get("FUZZ_SEED") ?? 1));
  const text = () => random.many(random.below(12), () => random.pick(PIECES)).join("");
  for (let round = Number(Deno.env.get("FUZZ_ROUNDS") ?? 200); round > 0; round--) {
    const [typed, line] = [text(), text()];
    const search = parseSearch(typed);
    for (const sign of ["here", "starred"] as const) {
      assertEquals(parseSearch(toggleSign(typed, sign)), { ...search, [sign]: !search[sign] }, typed);
    }
    const words = search.text.split(" ").map(fold).filter(Boolean);
    const shown = forTerminal(() => highlight(line, words));
    assert(shown.isWellFormed(), `${typed} in ${line}`);
    assertEquals(stripAnsiCode(shown), line);
  }
});
