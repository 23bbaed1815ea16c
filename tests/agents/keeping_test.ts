import { assertEquals, assertMatch } from "@std/assert";
import { otherMachine } from "../support/archive.ts";
import { test } from "../support/sandbox.ts";
import { wayInto } from "../support/sync.ts";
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

const RENAMED = [
  ["gemini/home/.gemini", ".gemini", "0f33d8"],
  ["cline/home", ".cline/data", "_6slc4"],
  ["copilot/home", ".copilot", "2f58ff"],
];

for (const [fixture, home, hash] of RENAMED) {
  test(`a transcript of ${fixture} that no restore would take is never left out of a copy in silence`, async (box) => {
    box.copyFixture(fixture, home);
    const [{ transcript }] = await box.json(["xl", "-a", "--session", hash]);
    const renamed = transcript.replace(/\.jsonl?$/, " (1)$&");
    Deno.renameSync(transcript, renamed);
    const there = otherMachine(box);
    for (const words of [["star", hash], ["export", hash], ["sync", "there", "--via", wayInto(there)]]) {
      const { stdout, stderr } = await box.run(["xmarks", ...words]);
      assertMatch(stdout + stderr, / \(1\)\.jsonl?" could not be restored under that name/, words[0]);
    }
    const isKept = async () => (await box.json(["xl", "-s"]))[0].kept;
    assertEquals(await isKept(), false);
    box.write(transcript, box.read(renamed));
    Deno.utimeSync(transcript, 0, 0);
    await box.ok(["xmarks-summarize", "keep"]);
    assertEquals(await isKept(), true);
  });
}
