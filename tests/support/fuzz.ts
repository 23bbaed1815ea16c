import { Random } from "./random.ts";

/** A test whose body runs many times with seeded choices. `make fuzz` raises the rounds and varies the seed. */
export function fuzz(name: string, round: (random: Random) => unknown) {
  Deno.test(name, async () => {
    const random = new Random(Number(Deno.env.get("FUZZ_SEED") ?? 1));
    for (let left = Number(Deno.env.get("FUZZ_ROUNDS") ?? 200); left > 0; left--) await round(random);
  });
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
