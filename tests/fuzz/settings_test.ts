import { assertEquals } from "@std/assert";
import { parse } from "@std/jsonc/parse";
import { JsonEditor } from "../../lib/setup/json_editor.ts";
import { fuzz } from "../support/fuzz.ts";
import type { Random } from "../support/random.ts";

function document(random: Random, gaps: string[], depth: number): string {
  const gap = () => random.pick(gaps);
  const scalar = () => JSON.stringify(random.pick([1.5, null, "", '}"{,', "//x", "/*", "\\"]));
  const members = random.many(random.below(4), (nth) => {
    const value = depth > 0 && random.below(2)
      ? document(random, gaps, depth - 1)
      : random.pick([scalar(), `[${gap()}${scalar()}]`]);
    return `${gap()}"k${nth}"${gap()}:${gap()}${value}${gap()}`;
  });
  return `{${members.join(",") || gap()}}`;
}

fuzz("adding and removing members changes those members only", (random) => {
  const text = document(random, ["", " ", "\n  ", "\r\n\t", ...random.pick([[], ["/* , */", '// "}\n']])], 2);
  const before = parse(text) as Record<string, unknown>;
  const editor = new JsonEditor(text);
  editor.append([], [], "hooks");
  editor.append(["hooks"], { command: "a\nb" });
  assertEquals(parse(editor.text), { ...before, hooks: [{ command: "a\nb" }] }, text);
  for (const key of random.pick([["hooks", ...Object.keys(before)], [...Object.keys(before), "hooks"]])) {
    const expected = parse(editor.text) as Record<string, unknown>;
    delete expected[key];
    editor.remove([key]);
    assertEquals(parse(editor.text), expected, text);
  }
});
