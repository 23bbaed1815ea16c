// After a year of use, the cost of a command still follows what has changed.
import { assertEquals, assertMatch } from "@std/assert";
import { DAY, filesIn, keepPass } from "./support/archive.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

function otherIndex(box: Sandbox, host: string, days: number) {
  const time = new Date(Date.now() - days * DAY);
  for (const name of [`index-${host}.db`, `index-${host}.db.lock`, `words-${host}.db`]) {
    Deno.utimeSync(box.write(`.cache/xmarks/${name}`, name.endsWith(".lock") ? "" : "x".repeat(1000)), time, time);
  }
}

const otherHosts = (box: Sandbox) =>
  [...new Set(Object.keys(filesIn(box, ".cache/xmarks")).flatMap((path) => /-(box[\w.]*)\.db/.exec(path)?.[1] ?? []))]
    .sort();

test("indexes that no host uses are removed, and doctor counts the others", async (box) => {
  claudeSession(box).prompt("work");
  await box.ok(["xl"]);
  for (const [host, days] of Object.entries({ box1: 0, "box2.lan": 6, box3: 8 })) otherIndex(box, host, days);
  assertMatch((await box.run(["xmarks", "doctor"])).stdout, /indexes of 3 other hosts 6 kB/);
  await keepPass(box);
  assertEquals(otherHosts(box), ["box1", "box2.lan"]);

  for (const [nth, days] of [0, 0, 0, 0.5, 2].entries()) otherIndex(box, `box${4 + nth}`, days);
  await keepPass(box);
  assertEquals(otherHosts(box), ["box1", "box4", "box5", "box6", "box7"]);
});
