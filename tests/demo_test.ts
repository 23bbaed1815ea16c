import { assertEquals, assertMatch } from "@std/assert";
import { ROOT, test } from "./support/sandbox.ts";

test("the demo runs every command of its tour and leaves nothing behind", async (box) => {
  const env = { DENO_DIR: Deno.env.get("DENO_DIR"), DENO_NO_UPDATE_CHECK: "1" };
  const text = await box.ok([Deno.execPath(), "run", "-qA", "tools/demo.ts"], { cwd: ROOT, env });
  assertMatch(text, /\$ xl\n[^$]*3fa9c2\* [^$]*모바일[^$]*🚀/);
  assertMatch(text, /\$ xj\n[^$]*running/);
  assertMatch(text, /claude --resume 7be04c/);
  assertMatch(text, /\$ xmarks report[^$]*double refunds[^$]*9d41e07 Refund once per event[^$]*Blockers/);
  assertMatch(text, /\$ xmarks stats\nActive: +\d+h[^$]*Tokens: +[\d.]+[kM] input/);
  assertEquals([box.home, box.env.TMPDIR].flatMap((folder) => [...Deno.readDirSync(folder)]), []);
});
