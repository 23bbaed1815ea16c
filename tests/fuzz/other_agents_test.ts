import { assertEquals } from "@std/assert";
import { ROOT, test } from "../support/sandbox.ts";

// The readers look into HOME, so they run in a process that has a throw-away one.
test("the further agents' readers and hooks take damaged records", async (box) => {
  const env = Object.fromEntries(["DENO_DIR", "FUZZ_ROUNDS", "FUZZ_SEED"].map((name) => [name, Deno.env.get(name)]));
  const argv = [Deno.execPath(), "run", "-A", "--quiet", "--cached-only", "tests/fuzz/other_agents.ts"];
  assertEquals(await box.ok(argv, { cwd: ROOT, env }), "gemini\ncopilot\nopencode\ncursor\nantigravity\n");
});
