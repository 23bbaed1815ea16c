import { assert, assertEquals, assertMatch, assertThrows } from "@std/assert";
import { bundle, compileRelease, NoRuntime } from "../tools/release.ts";
import { IS_COMPILED } from "./support/checkout.ts";
import { BIN, test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

test("the build fails if the minifier drops a using", (box) => {
  const entry = box.write("a.ts", 'export function sync() { using file = Deno.openSync("."); file.syncSync(); }');
  assertThrows(() => bundle(entry, box.path("a.mjs")), Error, "dropped a `using`");
});

test("a script that cannot be compiled is not taken for a missing runtime", (box) => {
  box.write("programs/xmarks.mjs", "this is no script");
  box.write("programs/xmarks.mjs.map", "{}");
  const error = assertThrows(() => compileRelease(box.home, Deno.build.target), Error, "xmarks.mjs");
  assert(!(error instanceof NoRuntime));
});

test("XMARKS_DEBUG gives the source's names in a stack trace, and where the time went", async (box) => {
  claudeSession(box).prompt("hello");
  const { stderr } = await box.run(["xmarks", "show", "nothing"], { env: { XMARKS_DEBUG: "1" } });
  assertMatch(stderr, /^ +at lib\/cli\/commands\/show\.ts:\d+$/m);
  assertMatch(stderr, /\d ms {2}refreshing the index$/m);
});

test("an everyday command runs from a script of its own, unless the programs are compiled", async (box) => {
  const { stderr } = await box.run(["sh", "-x", `${BIN}/xmarks`, "xl"]);
  assertMatch(stderr, IS_COMPILED ? /exec \S+\/xmarks xl/ : /exec .*\/xmarks-list\.mjs xl/);
});

test("where the programs stay scripts, an everyday command has no reader in its own script", () => {
  const lib = `${BIN}/../lib/xmarks`;
  const scripts = Array.from(Deno.readDirSync(lib), ({ name }) => name).filter((name) => name.endsWith(".mjs"));
  const withReader = scripts.filter((name) =>
    Deno.readTextFileSync(`${lib}/${name}`).includes("file-history-snapshot")
  );
  assertEquals(withReader, IS_COMPILED ? [] : ["_agents-claude-transcript.mjs"]);
});
