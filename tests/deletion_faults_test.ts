// Whenever xd or a rescue is cut short, the session is either all there or all gone, and no other is touched.
import { assert, assertEquals, assertMatch } from "@std/assert";
import { copyOf, fakeAgents, filesIn } from "./support/archive.ts";
import { killAfterChanges, withFreeSpace } from "./support/faults.ts";
import { parseLines, type Sandbox, test } from "./support/sandbox.ts";
import { type ClaudeSession, claudeSession } from "./support/sessions.ts";

const WORDS = "the merger with Initech";

type Fault = (box: Sandbox, argv: string[]) => Promise<unknown>;

const FAULTS: Record<string, Fault[]> = {
  "kill -9": [1, 4, 8, 14, 22].map((changes) => (box, argv) => killAfterChanges(box, argv, changes)),
  "a full disk": [0, 4, 8, 12].map((kilobytes) => async (box, argv) => {
    const { code, stderr } = await withFreeSpace(box, kilobytes, argv);
    if (code !== 0) assertMatch(stderr, /No space left|disk is full/);
  }),
};

/** The cache shares a disk with the data, and a bystander is starred. Gives a check of that one. */
async function prepare(box: Sandbox) {
  box.env.XDG_CACHE_HOME = box.path(".xmarks/cache");
  fakeAgents(box);
  const bystander = claudeSession(box).prompt("other work");
  await box.ok(["xs", bystander.hash, "stays"]);
  const stored = () => [box.rows().find((row) => row.session_id === bystander.id), box.read(copyOf(bystander))];
  const before = stored();
  return () => assertEquals(stored(), before);
}

async function listed(box: Sandbox, { id }: ClaudeSession, ...flags: string[]) {
  return parseLines((await box.run(["xl", "--json", ...flags])).stdout).find((row) => row.session_id === id);
}

for (const [name, faults] of Object.entries(FAULTS)) {
  test(`after ${name} in xd, the session is whole or the next command erases the rest`, async (box) => {
    const assertBystanderWhole = await prepare(box);
    for (const [nth, fault] of faults.entries()) {
      const words = `${WORDS} ${nth}`;
      const session = claudeSession(box).prompt(words);
      await box.ok(["xs", session.hash, words]);
      box.remove(session.path);
      await fault(box, ["xd", "-y", session.hash]);
      const row = await listed(box, session);
      const traces = Object.entries(filesIn(box, ".xmarks")).filter(([, text]) => text.includes(words));
      if (row) assertEquals([row.note, row.kept, row.prompts], [words, true, 1]);
      else assertEquals([traces.map(([path]) => path), box.exists(copyOf(session))], [[], false]);
      assertBystanderWhole();
    }
  });

  test(`after ${name} in the rescue of a removed transcript, its copy can still be resumed`, async (box) => {
    const assertBystanderWhole = await prepare(box);
    for (const fault of faults.slice(0, 3)) {
      const session = claudeSession(box).prompt(WORDS);
      const original = box.read(session.path);
      await box.ok(["xmarks-summarize", "keep", `claude:${session.id}`]);
      box.remove(session.path);
      assert(await listed(box, session, "--deleted"));
      await fault(box, ["xs", session.hash]);
      if (!await listed(box, session)) await box.ok(["xs", session.hash]);
      await box.run(["xg", session.hash]);
      assertEquals(box.read(session.path), original);
      assertBystanderWhole();
    }
  });

  test(`after ${name} in the undoing of xd, the text is the session's own or nobody's`, async (box) => {
    const assertBystanderWhole = await prepare(box);
    const session = claudeSession(box).prompt(WORDS);
    await box.ok(["xl"]);
    const fork = claudeSession(box, { time: session.time });
    box.write(fork.path, box.read(session.path).replaceAll(session.id, fork.id));
    await box.ok(["xd", "-y", claudeSession(box).prompt("deleted too").hash]);
    for (const fault of faults.slice(0, 4)) {
      await box.ok(["xd", "-y", session.hash]);
      await fault(box, ["xs", session.hash]);
      box.remove(".xmarks/cache");
      const hits = parseLines((await box.run(["xf", "--json", WORDS])).stdout).map((hit) => hit.session_id);
      assertEquals(hits, box.read(".xmarks/deleted").includes(session.id) ? [] : [session.id]);
      assertBystanderWhole();
    }
  });
}

test("an xd that was cut short does not later erase a session that was rescued meanwhile", async (box) => {
  const session = claudeSession(box).prompt(WORDS);
  await box.ok(["xd", "-y", session.hash]);
  // After a restart, another process may have the id of the one that was killed.
  const pending = (pid: number) => JSON.stringify({ work: "erase", tool: "claude", id: session.id, pid, since: 1 });
  const path = box.write(`.xmarks/pending/erase-claude%3A${session.id}.json`, pending(Deno.pid));
  await box.ok(["xs", session.hash, "wanted after all"]);
  if (box.exists(path)) box.write(path, pending(2 ** 30));
  assertEquals((await listed(box, session))?.note, "wanted after all");
});
