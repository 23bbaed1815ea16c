import { assertEquals } from "@std/assert";
import { quoteFish, quotePosix, quotePowerShell } from "../../lib/core/quote.ts";
import { POWERSHELL } from "../support/powershell.ts";
import { Random } from "../support/random.ts";
import { test } from "../support/sandbox.ts";

const ROUNDS = Number(Deno.env.get("FUZZ_ROUNDS") ?? 200);
const SEED = Number(Deno.env.get("FUZZ_SEED") ?? 1);
const PIECES = [..."'\"\\`$(){}[]*?~#%!&|;<>=,@:-. \t\n\r\x1b\x85a0é한😀‘’“”–\u2028", "\\u0041", "$(x)", "%self", "--"];

const SHELLS = {
  sh: { argv: ["sh"], line: (word: string) => `printf '%s\\0' ${quotePosix(word)}` },
  zsh: { argv: ["zsh", "-f"], line: (word: string) => `printf '%s\\0' ${quotePosix(word)}` },
  fish: { argv: ["fish", "--no-config"], line: (word: string) => `printf '%s\\0' ${quoteFish(word)}` },
  PowerShell: {
    argv: [...POWERSHELL, "-File"],
    line: (word: string) => `[Console]::Out.Write(${quotePowerShell(word)} + [char]0)`,
  },
};

for (const [name, { argv, line }] of Object.entries(SHELLS)) {
  test(`${name} reads a quoted word as that word`, async (box) => {
    const random = new Random(SEED);
    const words = random.many(ROUNDS, () => random.many(random.below(8), () => random.pick(PIECES)).join(""));
    const output = await box.ok([...argv, box.write("script.ps1", words.map(line).join("\n"))]);
    assertEquals(output.split("\0").slice(0, -1), words);
  });
}
