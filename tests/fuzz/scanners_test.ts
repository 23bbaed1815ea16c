import { assertEquals } from "@std/assert";
import { LineSplitter } from "../../lib/agents/shared/lines.ts";
import { runFinder } from "../../lib/core/words/split.ts";
import { RunScanner } from "../../lib/index/words/runs.ts";
import { fuzz } from "../support/fuzz.ts";

const PIECES = [..."aZ_3 .+#-\né日→😀", "++", ".14", "x".repeat(99), "y".repeat(150)];

fuzz("the word index finds the same runs as a query does", (random) => {
  const names: string[] = [];
  const scanner = new RunScanner((run) => names.push(run) - 1);
  const text = random.many(3000, () => random.below(3) ? random.pick(PIECES) : random.below(999)).join("");
  const found = [];
  for (let run = scanner.next(text, 0); run >= 0; run = scanner.next(text, scanner.end)) {
    found.push([scanner.start, names[run]]);
  }
  assertEquals(found, Array.from(text.matchAll(runFinder()), (run) => [run.index, run[0]]));
  assertEquals(new Set(names).size, names.length, "each run is described once");
});

fuzz("lines and their objects do not depend on where chunks end", (random) => {
  const text = random.many(200, () => random.pick([...'{"\n\t', '{"', "x".repeat(random.below(40))])).join("");
  const bytes = new TextEncoder().encode(text);
  const found: unknown[] = [];
  const splitter = new LineSplitter((line) => found.push([line!.text(), line!.objects.map((at) => at - line!.start)]));
  for (let at = 0; at < bytes.length;) splitter.push(bytes.subarray(at, at += random.below(30)));
  const lines = text.split("\n");
  const rest = lines.pop()!;
  assertEquals(found, lines.map((line) => [line, Array.from(line.matchAll(/(?!^)\{"/g), ({ index }) => index)]));
  assertEquals([splitter.consumed, new TextDecoder().decode(splitter.finish())], [text.length - rest.length, rest]);
});
