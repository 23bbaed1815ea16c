// Real records with values swapped for ones of the wrong kind must give well-formed events, and never an exception.
import { assert } from "@std/assert";
import { newReading } from "../../lib/agents/source.ts";
import { allSamples, recordsIn } from "../agents/samples.ts";
import { Random } from "../support/random.ts";
import { toLines } from "../support/sandbox.ts";

const ROUNDS = Number(Deno.env.get("FUZZ_ROUNDS") ?? 200);
const SEED = Number(Deno.env.get("FUZZ_SEED") ?? 1);
const ODD = [null, true, -1, 1e99, "", "__proto__", "constructor", '"', "\0\ud800", [], [null], {}, [[{ text: 1 }]]];

function mutated(random: Random, value: unknown): unknown {
  if (random.below(40) === 0) return random.pick(ODD);
  if (Array.isArray(value)) return value.map((item) => mutated(random, item));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mutated(random, item)]));
}

const home = Deno.env.get("HOME")!;
const [agent, samples] = (await allSamples()).find(([{ name }]) => name === Deno.args[0])!;
const payloads = recordsIn(`${agent.name}/payloads/*.json`);
for (const format of samples.fuzz!) {
  const [random, records] = [new Random(SEED), await format.records()];
  const entry = { path: `${home}/a.jsonl`, kind: "file", session: "s", ...format.entry } as const;
  let count = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const chosen = records.filter(() => records.length < 3 || random.below(3) > 0);
    const reading = newReading(entry, home, (event) => {
      count++;
      const text = "text" in event ? event.text : event.kind === "command" ? event.command : "none";
      assert(typeof text === "string" && text !== "", JSON.stringify(event));
      assert(!("time" in event) || Number.isSafeInteger(event.time), JSON.stringify(event));
    });
    reading.wantsDetails = round % 2 === 0;
    reading.content = new Blob([toLines(chosen.map((record) => ({ ...mutated(random, record) as object })))]).stream();
    await agent.read(reading);
    agent.hooks?.decode({ ...mutated(random, random.pick(payloads)) as object });
  }
  assert(count >= ROUNDS, "the records give events");
}
