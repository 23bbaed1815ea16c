import { allSamples } from "../agents/samples.ts";
import { ROOT, test } from "../support/sandbox.ts";

// Claude Code and Codex have transcript_test.ts.
for (const [agent] of (await allSamples()).filter(([{ name }]) => name !== "claude" && name !== "codex")) {
  // The readers look into HOME, so they run in a process that has a throw-away one.
  test(`${agent.name}'s reader and hooks take damaged records`, async (box) => {
    const env = Object.fromEntries(["DENO_DIR", "FUZZ_ROUNDS", "FUZZ_SEED"].map((name) => [name, Deno.env.get(name)]));
    const script = "tests/fuzz/other_agents.ts";
    await box.ok([Deno.execPath(), "run", "-A", "--quiet", "--cached-only", script, agent.name], { cwd: ROOT, env });
  });
}
