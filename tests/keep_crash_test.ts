import { assert, assertEquals, assertMatch, assertStringIncludes, equal } from "@std/assert";
import { delay } from "@std/async";
import { bytesOf, copyOf, DAY, fakeAgents, filesIn, keepPass, noise } from "./support/archive.ts";
import { withFreeSpace } from "./support/faults.ts";
import { Random } from "./support/random.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

async function starred(box: Sandbox, kilobytes: number) {
  fakeAgents(box);
  const session = claudeSession(box).prompt("first words");
  session.raw({ type: "file-history-snapshot", text: noise(kilobytes) });
  await box.ok(["xs", session.hash]);
  return session;
}

/** Kills the program a moment after it has begun to write `path`. */
async function killWhileWriting(box: Sandbox, argv: string[], path: string, milliseconds: number) {
  const { child, result } = box.spawn(argv);
  let hasEnded = false;
  const ended = result.then(() => hasEnded = true);
  while (!hasEnded && !box.exists(path)) await delay(1);
  await Promise.race([ended, delay(milliseconds)]);
  try {
    child.kill("SIGKILL");
  } catch {
    // It was quicker.
  }
  await ended;
}

test("killing the archiver at random points leaves the earlier copy or the new one", async (box) => {
  const random = new Random(1);
  const session = await starred(box, 3000);
  let good = box.read(session.path);
  for (let round = 0; round < 10; round++) {
    const grown = box.read(session.prompt(`round ${round}`).path);
    await killWhileWriting(
      box,
      ["xmarks-summarize", "keep"],
      `.xmarks/archive/.scratch/${session.id}/pack`,
      random.below(120),
    );
    box.remove(session.path);
    assertEquals((await box.run(["xg", session.hash])).code, 0);
    const restored = box.read(session.path);
    assert(restored === good || restored === grown, `round ${round}`);
    good = restored;
  }
  await keepPass(box);
  assertEquals(Object.keys(filesIn(box, ".xmarks/archive")), [copyOf(session)]);
});

test("killing a restore at random points leaves no part of a transcript", async (box) => {
  const random = new Random(2);
  const session = await starred(box, 3000);
  const original = box.read(session.path);
  for (let round = 0; round < 5; round++) {
    box.remove(".claude");
    const argv = ["bash", "-c", `eval "$(sed -n '/^run()/,/^}/p' "$(command -v xg)")"; run go ${session.hash}`];
    await killWhileWriting(box, argv, `${session.path}.xmarks-new`, random.below(30));
    assert(!box.exists(session.path) || box.read(session.path) === original);
    await box.run(["xg", session.hash]);
    assert(box.read(session.path) === original);
  }
});

test("a write that fails keeps the star and the earlier copy, and says so", async (box) => {
  const session = await starred(box, 10);
  const copy = bytesOf(box, copyOf(session));
  session.raw({ type: "file-history-snapshot", text: noise(3000) });
  const limited = `trap '' XFSZ; ulimit -f 1500; xs ${session.hash} a new note`;
  assertStringIncludes((await box.run(["bash", "-c", limited])).stderr, `cannot keep a copy of ${session.hash}`);
  assertEquals([box.rows()[0].note, bytesOf(box, copyOf(session))], ["a new note", copy]);
  assertEquals(Object.keys(filesIn(box, ".xmarks/archive")), [copyOf(session)]);
});

test("a disk that fills up while a copy is continued leaves the earlier copy, and prune can still make room", async (box) => {
  const old = claudeSession(box, { time: Date.now() - 20 * DAY }).prompt("old work");
  await keepPass(box);
  const session = await starred(box, 600);
  const copies = filesIn(box, ".xmarks/archive");
  session.raw({ type: "file-history-snapshot", text: noise(600) });
  // There is room for none of it, for some of the earlier part, and for some of the new part.
  for (const kilobytes of [12, 200, 700]) {
    const { stderr } = await withFreeSpace(box, kilobytes, ["xs", session.hash, "a note"]);
    assertMatch(stderr, /cannot keep a copy .*No space left/);
    assert(equal(filesIn(box, ".xmarks/archive"), copies));
  }
  await withFreeSpace(box, 0, ["xmarks", "prune", "--older-than=10d", "-y"]);
  assertEquals([box.exists(copyOf(old)), box.exists(copyOf(session))], [false, true]);
});

test("keeping that races with xd leaves nothing behind", async (box) => {
  const session = await starred(box, 3000);
  session.prompt("more");
  await Promise.all([keepPass(box), keepPass(box), box.ok(["xd", "-y", session.hash]), keepPass(box)]);
  assertEquals(filesIn(box, ".xmarks/archive"), {});
});
