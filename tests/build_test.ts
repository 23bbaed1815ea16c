import { assert, assertEquals, assertMatch, assertStringIncludes, assertThrows } from "@std/assert";
import { delay } from "@std/async";
import { bundle, compileRelease, NoRuntime } from "../tools/release.ts";
import { IS_COMPILED } from "./support/checkout.ts";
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

test("a command loads only the parts that it needs, and the installer has compiled them", async (box) => {
  const session = claudeSession(box).prompt("hello");
  const log = async () => (await box.run(["xl"], { env: { DENO_LOG: "debug" } })).stderr;
  await box.ok(["xl"]);
  await delay(50);
  await box.ok(["xl"]);
  // The main script and xl, then also the refresh, Claude Code and its reader. A compiled program has Codex too.
  if (IS_COMPILED) return assertStringIncludes(await log(), "Loaded 7 code cache entries");
  const hits = async () => new Set((await log()).match(/V8 code cache hit for ES module: file:\S+/g)).size;
  assertEquals(await hits(), 2);
  session.prompt("more");
  assertEquals(await hits(), 5);
});
