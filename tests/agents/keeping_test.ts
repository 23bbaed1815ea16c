import { assertEquals } from "@std/assert";
import { test } from "../support/sandbox.ts";
import { allSamples, copyHome, homeOf, removeSessions } from "./samples.ts";
import { commands, listed } from "./support.ts";

for (const [agent, samples] of await allSamples()) {
  for (const fixture of agent.keeping ? samples.homes : []) {
    test(`kept copies answer as ${fixture} did`, async (box) => {
      await copyHome(box, samples, fixture, homeOf(agent));
      for (const [id] of await listed(box, "session_id")) await box.ok(["xs", id]);
      await box.settled();
      const answers = async () => [
        await listed(box, "hash", "tool", "dir", "branch", "title", "prompts", "updated", "headless", "kept"),
        await commands(box, "xr", "hash", "command", "cwd", "exit_code", "by"),
      ];
      const before = await answers();
      await removeSessions(box, agent, samples);
      assertEquals(await answers(), before);
      box.remove(".cache");
      assertEquals(await answers(), before);
    });
  }
}

test("the kept copy of a Kimi fork leaves its parent's records to the parent, even if its file is older", async (box) => {
  box.copyFixture("kimi/home-forked", ".kimi-code");
  const renewParent = "sleep 0.02; for wire in .kimi-code/sessions/*/*c3da4e/agents/main/wire.jsonl; do " +
    'cp "$wire" new; mv new "$wire"; done';
  await box.ok(["sh", "-ec", renewParent]);
  for (const hash of ["c3da4e", "9da81a"]) await box.ok(["xs", hash]);
  await box.settled();
  box.remove(".kimi-code");
  assertEquals(await listed(box, "hash", "title"), [["c3da4e", "mend the cart"], ["9da81a", "drop the orders table"]]);
});

test("an idle Gemini session is kept, unless the user chose how long sessions last", async (box) => {
  box.copyFixture("gemini/home/.gemini", ".gemini");
  const transcript = ".gemini/tmp/web/chats/session-2027-01-02T12-43-90dde610.jsonl";
  box.write(transcript, box.read(transcript).replaceAll('"2027-', '"2020-'));
  for (const [rule, kept] of [['"maxAge": "1w"', false], ['"enabled": false', false], ['"maxAge": "2m"', true]]) {
    box.write(".gemini/settings.json", `\ufeff// mine\r\n{"general": {"sessionRetention": {${rule}}}}`);
    await box.ok(["xmarks-summarize", "keep"]);
    assertEquals((await listed(box, "hash", "kept"))[0], ["90dde6", kept]);
  }
});
