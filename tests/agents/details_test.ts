// What the real clients' samples show of outputs and diffs, through each command that gives them.
import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { test, toLines } from "../support/sandbox.ts";
import { allSamples, copyHome, homeOf, removeSessions } from "./samples.ts";
import { found, shown } from "./support.ts";

const cases = (await allSamples()).flatMap(([agent, samples]) =>
  (samples.details ?? []).map((sample) => ({ agent, samples, ...sample }))
);

for (const { agent, samples, name, printed, home } of cases) {
  test(`${name}'s outputs and diffs are found and shown, also from a kept copy`, async (box) => {
    await (typeof home === "string" ? copyHome(box, samples, home, homeOf(agent)) : home(box));
    const [id] = await found(box, "--in", "output", printed);
    const check = async () => {
      assertEquals(await found(box, "--in", "output,edits", "+three"), [id]);
      assertEquals(await found(box, "--in", "output", printed), [id]);
      assertEquals(await found(box, "--in", "edits", printed), []);
      assertMatch(
        await box.ok(["xmarks", "show", id, "--output", "--diff"]),
        RegExp(`-two\\n +\\+three\\n[^]*│ ${printed}\\n`),
      );
      assertMatch(await box.ok(["xmarks", "show", id, "--html"]), RegExp(`>\\+three[^]*<pre>[^<]*${printed}`));
      assertStringIncludes(await box.ok(["xr", "-l", "--failed"]), `| ${printed}\n`);
    };
    await check();
    await box.ok(["xs", id]);
    await removeSessions(box, agent, samples);
    await check();
  });
}

test("Gemini's outputs are whole when there are more of them than memory should hold", async (box) => {
  const outputs = ["a", "é", "z"].map((letter) => `${letter} `.repeat(2_500_000) + "end");
  const messages = outputs.map((text, nth) => {
    const result = [{ functionResponse: { response: { output: `Output: ${text}` } } }];
    const call = { id: `${nth}`, name: "run_shell_command", args: { command: "cat" }, status: "success", result };
    return {
      id: `${nth}`,
      timestamp: "2026-07-20T10:00:00Z",
      type: "gemini",
      content: text.slice(-203),
      toolCalls: [call],
    };
  });
  const header = { sessionId: "aaaa1111-0000-4000-8000-000000000000", projectHash: "0" };
  const prompt = { id: "p", type: "user", content: "go" };
  box.write(".gemini/tmp/shop/chats/session-1-aaaa1111.jsonl", toLines([header, prompt, ...messages]));
  assertEquals(await found(box, "--in", "output", "z end"), [header.sessionId]);
  const steps = (await shown(box, "aaaa11")).slice(1);
  assertEquals(steps.map((step) => step.slice(-200)), outputs.flatMap((text) => Array(2).fill(text.slice(-200))));
});
