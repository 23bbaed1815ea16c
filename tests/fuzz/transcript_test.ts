import { assert, assertEquals } from "@std/assert";
import { walkSync } from "@std/fs/walk";
import { claude } from "../../lib/agents/claude/mod.ts";
import { codex } from "../../lib/agents/codex/mod.ts";
import { withErrorsOnly } from "../../lib/agents/shared/printed_errors.ts";
import { newReading } from "../../lib/agents/source.ts";
import { fuzz, mutate } from "../support/fuzz.ts";
import { FIXTURES, parseLines, toLines } from "../support/sandbox.ts";

Deno.env.set("HOME", "/nonexistent");

const samples = (exts: string[], match: RegExp) =>
  [claude, codex].flatMap((agent) =>
    Array.from(walkSync(`${FIXTURES}/${agent.name}`, { exts, match: [match] }), ({ path }) => {
      return { agent, path, text: Deno.readTextFileSync(path) };
    })
  ).sort((a, b) => a.path < b.path ? -1 : 1);
const transcripts = samples([".jsonl"], /projects|rollout/);
const payloads = samples([".json"], /payloads/);

async function eventsOf({ agent, path }: typeof transcripts[number], text: string) {
  const events: object[] = [];
  const reading = newReading(
    { path, kind: "file", session: "s" },
    "/home",
    (event) => events.push(withErrorsOnly(event)),
  );
  reading.content = new Blob([text]).stream();
  await agent.read(reading);
  return JSON.parse(JSON.stringify([...events, reading.facts])) as object[];
}

fuzz("a reader survives any record, and its shortcuts change nothing", async (random) => {
  const sample = random.pick(transcripts);
  const text = toLines(parseLines(sample.text).map((record) => random.below(6) ? record : mutate(random, record)));
  const quick = await eventsOf(sample, text);
  // No shortcut recognises a line that starts with a space.
  assertEquals(quick, await eventsOf(sample, text.replace(/(^|\n)(?=.)/g, "$1 ")));
  for (const event of quick.slice(0, -1)) {
    for (const [name, value] of Object.entries(event)) {
      assert(["string", "boolean"].includes(typeof value) || Number.isSafeInteger(value), name);
    }
  }
});

fuzz("a stump before a record does not cost it", async (random) => {
  const sample = random.pick(transcripts);
  const lines = sample.text.split("\n");
  const bulky = lines.filter((line) => /"(attachment|thinking|reasoning)"/.test(line) && !line.includes("queued_"));
  if (bulky.length === 0) return;
  const stump = random.pick(bulky);
  const at = 1 + random.below(lines.length - 2);
  lines[at] = stump.slice(0, 1 + random.below(stump.length - 1)) + lines[at];
  assertEquals(await eventsOf(sample, lines.join("\n")), await eventsOf(sample, sample.text), lines[at].slice(0, 2000));
});

fuzz("a hook payload decodes to a whole event or to none", (random) => {
  const { agent, text } = random.pick(payloads);
  const payload = mutate(random, JSON.parse(text));
  const event = agent.hooks!.decode(typeof payload === "object" ? { ...payload } : {});
  assert(!event || [event.session, event.home, event.dir].every((value) => typeof value === "string"));
});
