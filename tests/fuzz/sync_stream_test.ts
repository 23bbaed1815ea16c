import { assert, assertEquals } from "@std/assert";
import { gunzipSync, gzipSync } from "node:zlib";
import { noise } from "../support/archive.ts";
import { durationOf, FAULT, fuzzInHome, mutate } from "../support/fuzz.ts";
import type { Random } from "../support/random.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { claudeSession, codexSession } from "../support/sessions.ts";
import { foundIn, listed, machines, sync, wayInto } from "../support/sync.ts";

interface Frame {
  kind: string;
  body: Uint8Array;
}

function framesOf(bytes: Uint8Array) {
  const frames: Frame[] = [];
  for (let at = 0; at < bytes.length; at += 5 + frames.at(-1)!.body.length) {
    const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(at + 1);
    frames.push({ kind: String.fromCharCode(bytes[at]), body: bytes.subarray(at + 5, at + 5 + length) });
  }
  return frames;
}

function bytesOf({ kind, body }: Frame) {
  return [kind.charCodeAt(0), ...[24, 16, 8, 0].map((shift) => body.length >> shift & 255), ...body];
}

const messageIn = ({ body }: Frame) => JSON.parse(gunzipSync(body).toString());

/** The stream with one frame changed, left out or repeated, and what was done. Longer messages are chosen more often. */
function damaged(random: Random, frames: Frame[]): [Uint8Array, string] {
  const [one, other] = random.many(2, () => random.below(frames.length));
  const at = frames[one].body.length > frames[other].body.length ? one : other;
  const { kind, body } = frames[at];
  const text = kind === "M" && JSON.stringify(mutate(random, messageIn(frames[at])));
  const flipped = random.below(body.length);
  const changed = { kind, body: text ? gzipSync(text) : body.map((byte, nth) => nth === flipped ? ~byte : byte) };
  const instead = random.below(8) ? [changed] : random.pick([[], [frames[at], frames[at]]]);
  return [
    Uint8Array.from(frames.toSpliced(at, 1, ...instead).flatMap(bytesOf)),
    `${instead.length} of frame ${at} ${text}`,
  ];
}

/** Two machines, each with a starred session of its own. */
async function pair(box: Sandbox, kilobytes: number) {
  const { a, b } = machines(box);
  for (const [name, each] of Object.entries({ a, b })) {
    codexSession(each).prompt("more words").reply(noise(kilobytes));
    await each.ok(["xs", claudeSession(each).prompt(`words of ${name}`).id, `note of ${name}`, "--tag", "x"]);
  }
  return { a, b };
}

fuzzInHome("a side that is sent a damaged sync says so clearly, and keeps all that it had", async (box, random) => {
  const { a, b } = await pair(box, 1);
  // Each side gets its identity, so that the recorded talk fits it again later.
  await sync(a, "b", "--agent", "gemini", "--push");
  for (const each of [a, b]) await each.ok(["cp", "-a", each.home, `${each.root}/saved`]);
  const relay = a.fake("relay", `tee ${a.root}/calls | ${wayInto(b)} "$@" | tee ${a.root}/answers`);
  await sync(a, "b", "--via", relay, "--all");
  const [calls, answers] = ["calls", "answers"].map((name) => Deno.readFileSync(`${a.root}/${name}`));
  const greeting = answers.subarray(0, answers.indexOf(10) + 1);
  const player = a.fake("player", `cat ${a.root}/damaged; exec cat >/dev/null`);

  for (let round = 0; round < 12; round++) {
    const [name, each] = random.pick(Object.entries({ a, b }));
    await each.ok(["sh", "-c", 'rm -rf "$HOME"; cp -a saved "$HOME"'], { cwd: each.root });
    const [stream, what] = damaged(random, framesOf(each === b ? calls : answers.subarray(greeting.length)));
    a.write(`${a.root}/damaged`, Uint8Array.from([...greeting, ...stream]));
    const { code, bytes, stderr } = each === b
      ? await b.run(["xmarks", "sync", "--serve"], { stdin: stream })
      : await a.run(["xmarks", "sync", "b", "--via", `exec ${player}`, "--all"]);
    const told = each === b &&
      framesOf(bytes.subarray(greeting.length)).filter(({ kind }) => kind === "M").map(messageIn);
    const said = stderr + JSON.stringify(told);
    assert(code <= 1 && !FAULT.test(said), `${name} got ${what}\nand said ${said.slice(-300)}`);
    const own = (await each.json(["xl", "-a"])).filter(({ note }) => note === `note of ${name}`);
    assertEquals(own.map(({ summary, starred }) => [summary, starred]), [[`words of ${name}`, true]], what);
  }
});

fuzzInHome("after kill -9 of either side at any moment, the next sync completes", async (box, random) => {
  const { a, b } = await pair(box, 200);
  const duration = await durationOf(() => sync(a, "b"));
  for (let round = 0; round < 4; round++) {
    for (const each of [a, b]) claudeSession(each).prompt(`later words ${round}`).reply(noise(200));
    const kill = `timeout --foreground -s KILL ${(duration * (0.2 + 0.8 * random.fraction()) / 1000).toFixed(3)}`;
    const [here, there] = random.pick([[kill, ""], ["", kill]]);
    await a.run(["sh", "-c", `${here} xmarks sync b --via "$0"`, a.fake("relay", `exec ${there} ${wayInto(b)} "$@"`)]);
  }
  await sync(a, "b", "--via", wayInto(b));
  assertEquals([(await foundIn(b, "words")).length, await listed(a)], [12, await listed(b)]);
  assertEquals(await sync(a), "b: up to date\n");
});
