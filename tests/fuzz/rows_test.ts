import { assertEquals } from "@std/assert";
import { replaceRows } from "../../lib/marks/jsonl_file.ts";
import { fuzz } from "../support/fuzz.ts";

const IDS = ["a", "ab", "é", "a b"];

fuzz("replacing one session's rows keeps every other line", (random) => {
  const lines = random.many(random.below(6), () => {
    const row = JSON.stringify({ session_id: random.pick(IDS), note: random.pick(IDS), more: { kept: 1 } });
    return random.pick([row, row, `${row}\r`, row.slice(0, 20), "", "세션 a"]);
  });
  const id = random.pick(IDS);
  const isOwn = (line: string) => line.startsWith(`{"session_id":"${id}"`) && line.includes("}}");
  const path = Deno.makeTempFileSync();
  try {
    Deno.writeTextFileSync(path, lines.join("\n") + random.pick(["", "\n"]));
    replaceRows(path, { tool: "claude", id }, (rows) => {
      assertEquals(rows, lines.filter(isOwn).map((line) => JSON.parse(line)));
      return [{ session_id: id }];
    });
    const expected = [...lines.filter((line) => !isOwn(line)), `{"session_id":"${id}"}`];
    assertEquals(Deno.readTextFileSync(path).split("\n").filter(Boolean), expected.filter(Boolean));
  } finally {
    Deno.removeSync(path);
  }
});
