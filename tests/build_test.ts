import { assert, assertEquals, assertMatch, assertThrows } from "@std/assert";
import { delay } from "@std/async";
import { bundle, compileRelease, NoRuntime } from "../tools/release.ts";
import { test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

test("the build fails if the minifier drops a using", (box) => {
  const entry = box.write("a.ts", 'export function sync() { using file = Deno.openSync("."); file.syncSync(); }');
  assertThrows(() => bundle(entry, box.path("a.mjs")), Error, "dropped a `using`");
});

test("a script that cannot be compiled is not taken for a missing runtime", (box) => {
  box.write("scripts/xmarks.mjs", "this is no script");
  box.write("scripts/xmarks.mjs.map", "{}");
  const error = assertThrows(
    () => compileRelease(box.home, new Map([["xmarks", []]]), Deno.build.target),
    Error,
    "xmarks.mjs",
  );
  assert(!(error instanceof NoRuntime));
});

test("XMARKS_DEBUG gives the source's names in a stack trace, and where the time went", async (box) => {
  claudeSession(box).prompt("hello");
  const { stderr } = await box.run(["xmarks", "show", "nothing"], { env: { XMARKS_DEBUG: "1" } });
  assertMatch(stderr, /^ +at lib\/cli\/commands\/show\.ts:\d+$/m);
  assertMatch(stderr, /\d ms {2}refreshing the index$/m);
});

test("a command loads only the parts that it needs, and finds them compiled", async (box) => {
  const session = claudeSession(box).prompt("hello");
  const partsOf = async (...argv: string[]) => {
    const { stderr } = await box.run(argv, { env: { DENO_LOG: "debug" } });
    return new Set(stderr.match(/(?<=V8 code cache hit for ES module: \S*\/)\d+\.mjs/g)).size;
  };
  await box.ok(["xl"]);
  await delay(50);
  await box.ok(["xl"]);
  assertEquals(await partsOf("xl"), 1);
  session.prompt("more");
  // Also the refresh, Claude Code and its reader.
  assertEquals(await partsOf("xl"), 4);
});
