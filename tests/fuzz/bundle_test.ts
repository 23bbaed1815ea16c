import { assert, assertEquals } from "@std/assert";
import { BUNDLE_END, readBundle } from "../../lib/archive/bundle.ts";
import { writePack } from "../../lib/marks/kept/pack.ts";
import { compare } from "../../lib/archive/parts.ts";
import { UserError } from "../../lib/core/errors.ts";
import { concatBytes, toBytes } from "../../lib/core/files.ts";
import { Random } from "../support/random.ts";
import { test } from "../support/sandbox.ts";

const ROUNDS = Number(Deno.env.get("FUZZ_ROUNDS") ?? 200);
const SEED = Number(Deno.env.get("FUZZ_SEED") ?? 1);

test("a bundle with any bytes changed is refused, or still gives exactly what was packed", async (box) => {
  const random = new Random(SEED);
  const bytes = (length: number) => new Uint8Array(random.many(length, () => random.below(256)));
  const files = new Map([["projects/p/a1.jsonl", bytes(300)], ["projects/p/a1/empty", bytes(0)]]);
  const parts = Array.from(files, ([path, content]) => ({ path, content: () => [content] }));
  await writePack(box.path("pack"), { id: "a1", tool: "claude", home: "~/.claude", updated: 1 }, parts);
  const whole = concatBytes([Deno.readFileSync(box.path("pack")), toBytes(BUNDLE_END)]);

  for (let round = 0; round <= ROUNDS; round++) {
    const at = random.below(whole.length);
    const inserted = random.pick([bytes(0), bytes(1), bytes(random.below(20)), toBytes(random.pick([..."09-e. \n"]))]);
    const removed = random.pick([0, inserted.length, random.below(whole.length)]);
    const changed = concatBytes([whole.subarray(0, at), inserted, whole.subarray(at + removed)]);
    using file = Deno.openSync(box.write("bundle", round === 0 ? whole : changed));
    const read = new Map();
    try {
      for (const part of (await readBundle(file)).flatMap((pack) => pack.parts)) {
        read.set(part.path, concatBytes(await Array.fromAsync(part.content())));
      }
    } catch (error) {
      assert(round > 0 && error instanceof UserError, `round ${round}: ${error}`);
      continue;
    }
    assertEquals(read, files, `round ${round}`);
  }
});

Deno.test("compare gives the same answer however the bytes are cut into chunks", async () => {
  const random = new Random(SEED);
  const text = () => random.many(random.below(6), () => random.pick([..."aaab"])).join("");
  const chunks = (whole: string) =>
    [...whole].flatMap((char) => [char, random.pick(["", "|", "||"])]).join("").split("|");
  for (let round = 0; round < ROUNDS; round++) {
    const [a, b] = [text(), text()];
    const expected = a === b ? "same" : a.startsWith(b) ? "longer" : b.startsWith(a) ? "shorter" : "different";
    assertEquals(await compare(chunks(a).map(toBytes), chunks(b).map(toBytes)), expected);
  }
});
