import { assertEquals } from "@std/assert";
import { walkSync } from "@std/fs/walk";
import { join, relative } from "@std/path";
import { ROOT } from "./support/sandbox.ts";

const FEATURES = ["archive", "shell_history", "handoff", "summary", "deletion", "recall", "sync", "report"];
const FRONT_ENDS = ["setup", "hooks", "mcp", "cli"];
/** A file may import from its own layer and from earlier ones. */
const LAYERS = ["core", "agents", "marks", "legacy", "index", "store", ...FEATURES, ...FRONT_ENDS, "entry.ts"];

const LIB = `${ROOT}/lib`;
const files = new Map(
  Array.from(walkSync(LIB, { exts: [".ts"] }), ({ path }) => [relative(LIB, path), Deno.readTextFileSync(path)]),
);

function importsOf(file: string, pattern: RegExp) {
  return Array.from(
    files.get(file)!.matchAll(pattern),
    ([, target]) => target.startsWith("lib/") ? target.slice(4) : join(file, "..", target),
  );
}

const layerOf = (file: string) => file.split("/")[0];
const imports = [...files.keys()].flatMap((file) =>
  importsOf(file, /(?:from |import\()"((?:\.|lib\/)[^"]*)"/g).map((target) => ({ file, target }))
);
const filesWith = (pattern: RegExp) => [...files].filter(([, text]) => pattern.test(text)).map(([file]) => file);

Deno.test("a layer knows only the layers before it", () => {
  assertEquals([...files.keys()].filter((file) => !LAYERS.includes(layerOf(file))), []);
  assertEquals(
    imports.filter(({ file, target }) => LAYERS.indexOf(layerOf(target)) > LAYERS.indexOf(layerOf(file))),
    [],
  );
});

Deno.test("features and front ends reach the index only through the Store", () => {
  const isAbove = (file: string) => [...FEATURES, ...FRONT_ENDS].includes(layerOf(file));
  assertEquals(imports.filter(({ file, target }) => isAbove(file) && layerOf(target) === "index"), []);
  assertEquals(filesWith(/\bSELECT\b/).filter((file) => !/^(index|agents)\//.test(file)), []);
});

Deno.test("only the archive asks for exact text", () => {
  assertEquals(new Set(filesWith(/\.exactTranscripts\(/).map(layerOf)), new Set(["archive"]));
});

const eagerImportsOf = (file: string) => importsOf(file, /^(?:import|export) (?!type )[^;]*?from "(\.[^"]*)"/gm);

Deno.test("completions and searches start without the code for open sessions, dates and worktrees", () => {
  const loaded = new Set(["cli/main.ts", "cli/commands/find.ts", "cli/commands/history.ts", "cli/commands/jobs.ts"]);
  for (const file of loaded) for (const target of eagerImportsOf(file)) loaded.add(target);
  const seldom = ["agents/open_registry.ts", "core/dates/days.ts", "store/belonging.ts"];
  assertEquals(seldom.filter((file) => loaded.has(file) || !files.has(file)), []);
});

Deno.test("no module needs itself in order to load", () => {
  const clean = new Set<string>();
  const visit = (file: string, trail: string[]) => {
    assertEquals(trail.includes(file) ? [...trail, file] : [], []);
    if (clean.has(file)) return;
    for (const target of eagerImportsOf(file)) visit(target, [...trail, file]);
    clean.add(file);
  };
  for (const file of files.keys()) visit(file, []);
});

Deno.test("only the registries reach into an agent's own folder", () => {
  const agentOf = (file: string) => /^agents\/(?!shared\/)(\w+)\//.exec(file)?.[1];
  const strangers = imports.filter(({ file, target }) => agentOf(target) && agentOf(target) !== agentOf(file));
  assertEquals(strangers.filter(({ file }) => !/^agents\/(open_)?registry\.ts$/.test(file)), []);
});

Deno.test("Node's modules, which cost every start milliseconds, load only on demand", () => {
  assertEquals(filesWith(/^import (?!type )[^;]*"(node:|@std\/path"|@std\/fs\/walk)/m), []);
});

Deno.test("one file holds the switch for colours", () => {
  assertEquals(filesWith(/@std\/fmt\/colors/), ["cli/view/terminal.ts"]);
});
