import { delay } from "@std/async";
import { Random } from "./random.ts";
import { Sandbox } from "./sandbox.ts";

const SEED = Number(Deno.env.get("FUZZ_SEED") ?? 1);
const ROUNDS = Number(Deno.env.get("FUZZ_ROUNDS") ?? 200);
/** A run in a home starts dozens of processes, so it counts as this many rounds. */
const ROUNDS_PER_HOME = 200;

/** A test whose body runs many times with seeded choices. `make fuzz` raises the rounds and varies the seed. */
export function fuzz(name: string, round: (random: Random) => unknown) {
  Deno.test(name, async () => {
    const random = new Random(SEED);
    for (let left = ROUNDS; left > 0; left--) await round(random);
  });
}

/** The same for a body that needs a home of its own. A failure names the seed that repeats it. */
export function fuzzInHome(name: string, run: (box: Sandbox, random: Random) => Promise<void>) {
  Deno.test(name, async () => {
    for (let seed = SEED; seed < SEED + ROUNDS / ROUNDS_PER_HOME; seed++) {
      const box = new Sandbox();
      try {
        await run(box, new Random(seed));
      } catch (cause) {
        throw new Error(`failed with FUZZ_SEED=${seed}`, { cause });
      } finally {
        await box.dispose();
      }
    }
  });
}

/** Starts a command, and ends it with kill -9 if it still runs after so many milliseconds. */
export async function killAfter(box: Sandbox, argv: string[], milliseconds: number) {
  const { child, result } = box.spawn(argv);
  await delay(milliseconds);
  await Promise.resolve().then(() => child.kill("SIGKILL")).catch(() => {});
  await result;
}

/** How many milliseconds some work takes, so that a kill can be aimed at its middle. */
export async function durationOf(work: () => Promise<unknown>) {
  const started = Date.now();
  await work();
  return Date.now() - started;
}

const ODD_VALUES = [
  null,
  true,
  -1,
  1.5,
  1e30,
  "",
  "\0",
  "\ud800",
  "__proto__",
  "constructor",
  "../x",
  '{"',
  [],
  [null],
  {},
];

/** The JSON value with one part, at any depth, replaced or removed. */
export function mutate(random: Random, value: unknown): unknown {
  const keys = typeof value === "object" && value ? Object.keys(value) : [];
  if (keys.length === 0 || random.below(12) === 0) return random.pick(ODD_VALUES);
  const copy = (Array.isArray(value) ? [...value] : { ...value! }) as Record<string, unknown>;
  const nested = keys.filter((key) => typeof copy[key] === "object");
  const key = random.pick(nested.length > 0 && random.below(2) ? nested : keys);
  if (random.below(8) === 0) delete copy[key];
  else copy[key] = mutate(random, copy[key]);
  return copy;
}

/** What JavaScript and SQLite say when our own code is at fault. A user should never be told any of it. */
export const FAULT =
  /Cannot (read|set|convert|destructure)|is not (a function|iterable)|Invalid (regular|time|array|string)|call stack|syntax error|constraint failed|cannot be bound/;
