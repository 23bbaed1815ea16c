import { assertEquals } from "@std/assert";
import { walkSync } from "@std/fs/walk";
import { join, relative } from "@std/path";
import { ROOT } from "./support/sandbox.ts";

/** A file may import from its own stage and from earlier ones. `.` stands for the small shared modules. */
const STAGES = [
  ["."],
  ["agents"],
  ["marks"],
  ["index"],
  ["archive"],
  ["history"],
  ["handoff"],
  ["view"],
  ["catalog.ts"],
  ["background", "hooks", "setup"],
  ["cli", "picker", "commands", "entry.ts"],
];

const LIB = `${ROOT}/lib`;
const files = new Map(
  Array.from(walkSync(LIB, { exts: [".ts"] }), ({ path }) => [relative(LIB, path), Deno.readTextFileSync(path)]),
);

function importsOf(file: string, pattern: RegExp) {
  return Array.from(files.get(file)!.matchAll(pattern), ([, target]) => join(file, "..", target));
}

function stageOf(file: string) {
  const stage = STAGES.findIndex((names) => names.includes(file.split("/")[0]));
  return stage < 0 && !file.includes("/") ? 0 : stage;
}

Deno.test("a stage knows only the stages before it", () => {
  const wrong = [...files.keys()].flatMap((file) =>
    importsOf(file, /(?:from |import\()"(\.[^"]*)"/g).filter((target) => stageOf(target) > stageOf(file))
      .map((target) => `${file} imports ${target}`)
  );
  assertEquals(wrong, []);
});

Deno.test("no module needs itself in order to load", () => {
  const clean = new Set<string>();
  const visit = (file: string, trail: string[]) => {
    assertEquals(trail.includes(file) ? [...trail, file] : [], []);
    if (clean.has(file)) return;
    for (const target of importsOf(file, /^(?:import|export) (?!type )[^;]*?from "(\.[^"]*)"/gm)) {
      visit(target, [...trail, file]);
    }
    clean.add(file);
  };
  for (const file of files.keys()) visit(file, []);
});

Deno.test("only the registry reaches into an agent's own folder", () => {
  const isParticular = (file: string) => /^agents\/.*\//.test(file);
  const wrong = [...files.keys()].filter((file) => !file.startsWith("agents/"))
    .filter((file) => importsOf(file, /(?:from |import\()"(\.[^"]*)"/g).some(isParticular));
  assertEquals(wrong, []);
});

Deno.test("Node's modules, which cost every start milliseconds, load only on demand", () => {
  assertEquals(
    [...files].filter(([, text]) => /^import (?!type )[^;]*"(node:|@std\/path")/m.test(text)).map(([file]) => file),
    [],
  );
});
