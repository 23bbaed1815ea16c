import { assertEquals, assertMatch } from "@std/assert";
import { filesIn } from "../support/archive.ts";
import { test, waitFor } from "../support/sandbox.ts";
import { succeed, useClaude } from "./harness.ts";

test("the variables that Claude Code sets for each session do not keep one job from serving two", async (box) => {
  useClaude(box, box.mkdir("one"));
  await succeed(box, ["xmarks", "setup", "--yes", "--hooks-only"]);
  // The launcher starts the job through nice. Without a job, the work stays pending.
  box.fake("nice", "");
  for (const dir of ["one", "two"]) await succeed(box, ["claude", "-p", "hello"], box.mkdir(dir));
  const pending = () => Object.entries(filesIn(box, ".xmarks/pending")).filter(([path]) => path.endsWith(".json"));
  await waitFor("both ends", () => pending().length === 2);
  const [first, second] = pending().map(([, text]) => JSON.parse(text).environment);
  assertMatch(first, /^\w+$/);
  assertEquals(second, first);
});
