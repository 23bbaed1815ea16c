// Real records with values swapped for ones of the wrong kind must give well-formed events, and never an exception.
import { assert } from "@std/assert";
import { expandGlobSync } from "@std/fs/expand-glob";
import { exportSession } from "../../lib/agents/opencode/export.ts";
import { requireAgent } from "../../lib/agents/registry.ts";
import { newReading } from "../../lib/agents/source.ts";
import { Random } from "../support/random.ts";
import { FIXTURES, parseLines, toLines } from "../support/sandbox.ts";

const ROUNDS = Number(Deno.env.get("FUZZ_ROUNDS") ?? 200);
const SEED = Number(Deno.env.get("FUZZ_SEED") ?? 1);
const ODD = [null, true, -1, 1e99, "", "__proto__", "constructor", '"', "\0\ud800", [], [null], {}, [[{ text: 1 }]]];

const recordsIn = (glob: string) =>
  Array.from(expandGlobSync(glob, { root: FIXTURES })).flatMap(({ path }) => parseLines(Deno.readTextFileSync(path)));

function mutated(random: Random, value: unknown): unknown {
  if (random.below(40) === 0) return random.pick(ODD);
  if (Array.isArray(value)) return value.map((item) => mutated(random, item));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mutated(random, item)]));
}

const tool = { name: "Shell", input: { command: "ls", working_directory: "src" } };
const RECORDS: Record<string, () => object[] | Promise<object[]>> = {
  gemini: () => recordsIn("gemini/home*/.gemini/tmp/*/chats/*.jsonl"),
  copilot: () => recordsIn("copilot/home*/session-state/*/events.jsonl").filter(({ type }) => !/^hook/.test(type)),
  opencode: async () => [
    await exportSession(
      `${FIXTURES}/opencode/home/.local/share/opencode/opencode.db#ses_d298f976dffeSIFzdQXrQhKqK3`,
      "ses_d298f976dffeSIFzdQXrQhKqK3",
    ),
  ],
  cursor: () => [
    {
      role: "user",
      message: { content: [{ text: "<timestamp>Aug 2, 2026 (UTC+5:30)</timestamp><user_query>a</user_query>" }] },
    },
    { role: "assistant", message: { content: [{ text: "b" }, tool] } },
  ],
  antigravity: () => [
    { type: "USER_INPUT", created_at: "2026-09-01T10:00:00Z", content: "<USER_REQUEST>a</USER_REQUEST>" },
    { type: "PLANNER_RESPONSE", content: "b", tool_calls: [{ name: "run_command", args: { CommandLine: '"ls"' } }] },
  ],
};

const home = Deno.env.get("HOME")!;
for (const [name, load] of Object.entries(RECORDS)) {
  const agent = requireAgent(name);
  const [random, records, payloads] = [new Random(SEED), await load(), recordsIn(`${name}/payloads/*.json`)];
  let count = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const chosen = records.filter(() => records.length < 3 || random.below(3) > 0);
    const reading = newReading({ path: `${home}/a.jsonl`, kind: "file", session: "s" }, home, (event) => {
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
  assert(count >= ROUNDS, name);
  console.log(name);
}
