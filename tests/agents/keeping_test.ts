import { assertEquals } from "@std/assert";
import { test } from "../support/sandbox.ts";
import { commands, listed } from "./support.ts";

const HOMES = [
  ["gemini/home/.gemini", ".gemini"],
  ["gemini/home-migrated/.gemini", ".gemini"],
  ["opencode/home/.local/share/opencode", ".local/share/opencode"],
  ["copilot/home", ".copilot"],
];

for (const [fixture, home] of HOMES) {
  test(`kept copies answer as ${fixture} did`, async (box) => {
    box.copyFixture(fixture, home);
    for (const [hash] of await listed(box, "hash")) await box.ok(["xs", hash]);
    await box.settled();
    const answers = async () => [
      await listed(box, "hash", "tool", "dir", "branch", "title", "prompts", "updated", "headless", "kept"),
      await commands(box, "xr", "hash", "command", "cwd", "exit_code", "by"),
    ];
    const before = await answers();
    box.remove(home);
    assertEquals(await answers(), before);
    box.remove(".cache");
    assertEquals(await answers(), before);
  });
}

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
