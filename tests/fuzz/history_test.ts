import { assert, assertEquals, assertInstanceOf } from "@std/assert";
import { UserError } from "../../lib/core/errors.ts";
import { filterRegex } from "../../lib/legacy/go_regex.ts";
import { planFlush } from "../../lib/shell_history/plan.ts";
import { bash } from "../../lib/shell_history/shells/bash.ts";
import { fish } from "../../lib/shell_history/shells/fish.ts";
import { zsh } from "../../lib/shell_history/shells/zsh.ts";
import { awkwardCommand, awkwardText, flush, recalled, sessionWith, SHELLS, useShell } from "../support/history.ts";
import { Random } from "../support/random.ts";
import { OLD_TOOLS, type Sandbox, test } from "../support/sandbox.ts";

const ROUNDS = Number(Deno.env.get("FUZZ_ROUNDS") ?? 200);
const SEED = Number(Deno.env.get("FUZZ_SEED") ?? 1);

/** What each command prints when an agent runs it, and when it is entered at a prompt. */
async function assertRunsTheSame(box: Sandbox, prompt: string[], commands: string[], entries: string[]) {
  const script = box.write("script", commands.map((command) => `${command}\necho @@@\n`).join(""));
  const expected = await box.ok([prompt[0], script]);
  const stdin = `unset HISTFILE\n${entries.map((entry) => `${entry}\necho @@@\n`).join("")}`;
  const { stdout } = await box.run(["setsid", "-w", ...prompt], { stdin });
  assertEquals(stdout.split("@@@\n"), expected.split("@@@\n"));
}

for (const shell of SHELLS) {
  test(`generated commands come back from ${shell} as one entry each`, async (box) => {
    const random = new Random(SEED);
    const commands = random.many(ROUNDS, (nth) => awkwardCommand(random, nth));
    useShell(box, shell);
    box.env.XMARKS_ZSH_HISTORY = `no-comments:${box.path(".zsh_history")}`;
    const session = sessionWith(box, commands, { time: Date.now() - (ROUNDS + 60) * 2000 });
    await flush(box, session, "--all");
    assert((await flush(box, session, "--all")).startsWith("wrote 0 "));
    const entries = await recalled(box, shell);
    assertEquals(entries.length, commands.length);
    if (shell === "fish") assertEquals(entries, commands);
    if (shell === "zsh") {
      assertEquals(entries.filter((entry, at) => entry !== commands[at] && !/[!#^]/.test(commands[at])), []);
      await assertRunsTheSame(box, ["zsh", "-fis", "+Z"], commands, entries);
    }
    if (shell === "bash") {
      assertEquals(await recalled(box, shell, { rc: "HISTTIMEFORMAT=%s; shopt -s lithist" }), entries);
      assertEquals(await recalled(box, shell, { bash: `${OLD_TOOLS}/bash` }), entries);
      await assertRunsTheSame(box, ["bash", "--norc", "--noediting", "-i"], commands, entries);
    }
  });
}

Deno.test("whatever a history file holds, flushes keep it byte for byte and repeat nothing", () => {
  const random = new Random(SEED);
  const encode = (text: string) => [...new TextEncoder().encode(text)];
  for (let round = 0; round < ROUNDS; round++) {
    const [shell, format] = random.pick([["zsh", zsh], ["bash", bash], ["fish", fish]] as const);
    const target = { shell, format, path: "", options: [] };
    const original = random.many(random.below(8), () => [...encode(awkwardText(random)), random.below(256)]).flat();
    let bytes = new Uint8Array(original);
    let ledger = { own: [], flushed: [], atOldestEnd: true } as ReturnType<typeof planFlush>["ledger"];
    for (const batch of [0, 1, 2]) {
      const candidates = random.many(random.below(40), (at) => {
        const nth = batch * 100 + at;
        const command = `${awkwardCommand(random, nth)}${"\n:".repeat(random.below(9))}`;
        return { command, original: command, used: 1e12 + nth * 1000, lookAround: random.below(3) === 0, run: nth };
      });
      const plan = planFlush(target, bytes, ledger, candidates, false);
      if (plan.content) bytes = new Uint8Array(plan.content.flatMap((part) => [...part]));
      ledger = plan.ledger;
      const agents = bytes.length - original.length;
      assertEquals([...bytes.subarray(agents)], original, `round ${round}`);
      assert(bytes.subarray(0, agents).filter((byte) => byte === 10).length <= 250, `round ${round}`);
      assertEquals(planFlush(target, bytes, ledger, candidates, false).written, 0, `round ${round}`);
    }
  }
});

Deno.test("a filter compiles or is refused with a message, and quoted text matches itself", () => {
  const random = new Random(SEED);
  const tokens = ["(?i)", "(", ")", "[", "]", "[:alpha:]", "\\", "\\Q", "\\E", "\\pL", "\\z", "{", "*", "-", "a", "😀"];
  for (let round = 0; round < ROUNDS; round++) {
    try {
      filterRegex(random.many(random.below(7), () => random.pick(tokens)).join(""));
    } catch (error) {
      assertInstanceOf(error, UserError);
    }
    const text = awkwardText(random);
    assert(filterRegex(`\\A\\Q${text}\\E\\z`).test(text), JSON.stringify(text));
  }
});
