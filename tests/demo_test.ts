import { assertEquals, assertMatch } from "@std/assert";
import { ROOT, test } from "./support/sandbox.ts";

test("the demo runs every command of its tour and leaves nothing behind", async (box) => {
  const env = { DENO_DIR: Deno.env.get("DENO_DIR"), DENO_NO_UPDATE_CHECK: "1" };
  const argv = [Deno.execPath(), "run", "-qA", "tools/demo.ts"];
  const { code, stdout: text, stderr } = await box.run(argv, { cwd: ROOT, env });
  assertEquals(code, 0, stderr);
  assertMatch(stderr, /^xg: restored .* 7be04c from its kept copy$/m);
  assertMatch(text, /\$ xl\n[^$]*7be04c\* [^$]*모바일[^$]*🚀/);
  assertMatch(text, /\$ xf -b .*\ntook "custmers" as "customers"\nHASH.*\n3fa9c2 /);
  assertMatch(text, /\$ xl --open\n[^$]*e46b17 +waiting .*git push[^$]*busy/);
  assertMatch(text, /\$ xj\n[^$]*running/);
  assertMatch(text, /xg 7be04c\n[^$]*\(Claude Code opens/);
  assertMatch(text, /\$ xmarks report[^$]*double refunds[^$]*9d41e07 Refund once per event[^$]*Blockers/);
  assertMatch(text, /\$ xmarks stats\nActive: +\d+h[^$]*Tokens: +[\d.]+[kM] input/);
  assertEquals([box.home, box.env.TMPDIR].flatMap((folder) => [...Deno.readDirSync(folder)]), []);
});
