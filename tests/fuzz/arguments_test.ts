import { assert, assertEquals } from "@std/assert";
import { Args } from "../../lib/cli/args.ts";
import { UsageError } from "../../lib/core/errors.ts";
import { fuzz } from "../support/fuzz.ts";

const FLAGS = [{ name: "long", short: "l" }, { name: "limit", short: "n", value: "N" }];
const PIECES = ["-", "--", "l", "n", "5", "=", "long", "limit", "true", "007", "\n", "😀", "__proto__", ""];

fuzz("any command line parses or is a usage error, and text stays text", (random) => {
  const words = random.many(
    random.below(5),
    () => random.many(1 + random.below(3), () => random.pick(PIECES)).join(""),
  );
  try {
    assert(new Args(words, FLAGS).allWords.every((word) => words.includes(word)));
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
  const value = words.join("");
  const args = new Args(["-ln", value, "--", ...words], FLAGS);
  assertEquals([args.has("long"), args.text("limit"), args.rest], [true, value, words]);
});
