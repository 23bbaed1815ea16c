import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { parseLines, type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

const CACHE = ".cache/xmarks";
const WORDS = `${CACHE}/words-${Deno.hostname()}.db`;

async function ranked(box: Sandbox, query: string) {
  const rows = parseLines((await box.run(["xf", "-b", "--json", query])).stdout);
  return rows.map(({ hash, score, place, match }) => ({ hash, score: Math.round(score * 100), place, match }));
}

const filesWith = async (box: Sandbox, word: string) => (await box.run(["grep", "-rail", word, CACHE])).stdout;

test("the word index built in steps gives what one built at once gives", async (box) => {
  const time = Date.now() - 400 * 86_400_000;
  const sessions = [0, 1, 2].map((nth) =>
    claudeSession(box, { time: time + nth * 1e7 }).prompt(`begin topic${nth} alpha`)
  );
  const steps = [
    () => sessions[0].reply("alpha beta gamma").bash("make alpha", { exit: 1, output: "Error: gamma" }),
    () => Array.from({ length: 600 }, (_, nth) => sessions[1].reply(`filler number${nth} ${nth % 97 ? "" : "beta"}`)),
    () => box.ok(["xs", sessions[2].hash, "a gamma note"]),
    () => sessions[1].prompt("gamma gamma delta"),
    () => box.write(sessions[0].path, box.read(sessions[0].path).replace("alpha beta", "delta beta")),
    () => box.write(sessions[2].path.replace(sessions[2].id, "0" + sessions[2].id), box.read(sessions[2].path)),
    () => box.ok(["xs", sessions[2].hash, "a delta note"]),
    () => claudeSession(box, { time }).prompt("delta alpha"),
    () => box.remove(sessions[1].path),
  ];
  for (const [nth, step] of steps.entries()) {
    await step();
    const query = "alpha beta gamma delta";
    const [inSteps, kept] = [await ranked(box, query), Deno.readFileSync(box.path(WORDS))];
    box.remove(WORDS);
    assertEquals(inSteps, await ranked(box, query), `step ${nth}`);
    assert(inSteps.length > 0);
    box.write(WORDS, kept);
  }
});

test("only a ranked search builds the word index, and xl does not wait for it", async (box) => {
  claudeSession(box).prompt("one");
  await box.ok(["sh", "-c", "xl && xf -a one"]);
  assert(!box.exists(WORDS));
  await box.ok(["xf", "-b", "one"]);
  assertEquals(Deno.statSync(box.path(WORDS)).mode! & 0o777, 0o600);
  using lock = Deno.openSync(box.path(`${WORDS}.lock`));
  lock.lockSync(true);
  claudeSession(box).prompt("two");
  assertEquals((await box.json(["xl"])).length, 2);
});

test("xd, and an edit of the transcript, leave no word behind in the cache", async (box) => {
  const [gone, edited, stays] = ["wombat", "quokka", "numbat"].map((word) =>
    claudeSession(box).prompt(`about the ${word}`)
  );
  await ranked(box, "wombat");
  gone.reply("more on the wombat");
  await ranked(box, "wombat");
  await box.ok(["xd", "--yes", gone.hash]);
  assertEquals(await filesWith(box, "wombat"), "");
  assertEquals([await ranked(box, "wombat"), (await ranked(box, "numbat"))[0].hash], [[], stays.hash]);

  box.write(edited.path, box.read(edited.path).replace("quokka", "xxxxxx"));
  assertEquals(await ranked(box, "quokka"), []);
  assertEquals(await filesWith(box, "quokka"), "");
});

test("a damaged word index is built again, and doctor finds damage that a search does not meet", async (box) => {
  const session = claudeSession(box).prompt("the pangolin");
  await ranked(box, "pangolin");
  const sound = Deno.readFileSync(box.path(WORDS));
  for (const damaged of [sound.slice(0, sound.length / 2), new Uint8Array(5000).fill(7), new Uint8Array()]) {
    box.write(WORDS, damaged);
    assertEquals((await ranked(box, "pangolin"))[0].hash, session.hash);
  }
  box.write(WORDS, sound.fill(0, sound.length - 16384));
  assertStringIncludes((await box.run(["xmarks", "doctor"])).stdout, "the index was damaged");
  assertEquals((await ranked(box, "pangolin"))[0].hash, session.hash);
});

test("a ranked search works where no cache can be written, and when many run at once", async (box) => {
  const session = claudeSession(box).prompt("the pangolin");
  const env = { XDG_CACHE_HOME: box.write("a-file", "") };
  assertEquals((await box.json(["xf", "-b", "pangolins"], { env }))[0].hash, session.hash);
  const answers = await Promise.all(Array.from({ length: 5 }, () => box.json(["xf", "-b", "pangolins"])));
  assertEquals(answers.map(([{ hash }]) => hash), Array(5).fill(session.hash));
});
