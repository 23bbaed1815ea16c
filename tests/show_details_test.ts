import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { blocksOf, maskedBlocks, shortenedOutput } from "../lib/store/details/blocks.ts";
import { numbered, patch, PRIVATE_KEY, TOKEN } from "./support/details.ts";
import { parseLines, type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";

const show = (box: Sandbox, { hash }: { hash: string }, ...flags: string[]) =>
  box.ok(["xmarks", "show", hash, ...flags]);
const outputs = async (box: Sandbox, session: { hash: string }, flag: string) =>
  parseLines(await show(box, session, "--json", flag)).flatMap(({ output }) => output ?? []);

for (const [tool, start] of [["claude", claudeSession], ["codex", codexSession]] as const) {
  test(`show has the outputs and diffs of ${tool} when asked, also from a kept copy`, async (box) => {
    const session = start(box).prompt("fix it").bash("make", { exit: 2, output: "a.c:1: error: no main\n" });
    patch(session, "a.c", [" // a", "-int man;", "+int main;"]).bash("make", { output: "\x1b[32m1%\r100%\x1b[0m\n" });
    const failure = "  $ make  [exit 2]\n    │ a.c:1: error: no main\n  edited a.c\n";
    const diff = "@@ -1,2 +1,2 @@\n // a\n-int man;\n+int main;";
    assert((await show(box, session)).endsWith(`${failure}  $ make  [ok]\n`));
    assert((await show(box, session, "--output")).endsWith(`${failure}  $ make  [ok]\n    │ 100%\n`));
    assert((await show(box, session, "--diff")).endsWith(`${failure}${diff.replace(/^/gm, "    ")}\n  $ make  [ok]\n`));
    const markdown = await show(box, session, "--markdown", "--output", "--diff");
    for (const block of [`diff\n${diff}`, "text\n100%"]) assertStringIncludes(markdown, `\n\`\`\`${block}\n\`\`\`\n`);

    const details = async () =>
      parseLines(await show(box, session, "--json", "--output", "--diff")).map(({ output, diff }) => output ?? diff);
    assertEquals(await details(), [undefined, "a.c:1: error: no main", diff, "100%"]);
    await box.ok(["xs", session.hash]);
    box.remove(session.path);
    assertEquals(await details(), [undefined, "a.c:1: error: no main", diff, "100%"]);
  });
}

test("a long output loses its middle unless --full is given", async (box) => {
  const printed = [numbered(44), numbered(1000), "😀".repeat(9000)];
  const session = claudeSession(box).prompt("go");
  for (const output of printed) session.bash("print", { output });
  const lines = printed[1].split("\n");
  assertEquals(await outputs(box, session, "--output"), [
    printed[0],
    [...lines.slice(0, 15), "[... 960 lines left out ...]", ...lines.slice(-25)].join("\n"),
    `${"😀".repeat(1000)}\n[... 12000 characters left out ...]\n${"😀".repeat(2000)}`,
  ]);
  assertEquals(await outputs(box, session, "--full"), printed);
});

test("no form shows a secret that a cut goes through, a hidden command's output or a control character", async (box) => {
  box.write(".config/xmarks/config.jsonc", '{"history": {"filter": "^vault"}}');
  const session = claudeSession(box).prompt("go").bash("vault read", { exit: 1, output: "sealed" })
    .bash("cat key", { output: PRIVATE_KEY })
    .bash("cat log", { output: `${"x ".repeat(990)}${TOKEN} ${"y ".repeat(9000)}${TOKEN}${" z".repeat(1990)}` })
    .bash("paint", { output: `a\x1b]0;title\x07 \x9b ${TOKEN.slice(0, 9)}\x1b[1m${TOKEN.slice(9)}` });
  patch(session, "key.pem", PRIVATE_KEY.split("\n").map((line) => `+${line}`));
  patch(session, "pod.yaml", [" - name: DB_PASSWORD", "-  value: hunter2old", "+  value: hunter2new", "+\x1b[2J"]);
  for (const form of [[], ["--markdown"], ["--json"], ["--html"]]) {
    for (const amount of ["--output", "--full"]) {
      const text = await show(box, session, "--diff", amount, ...form);
      assertStringIncludes(text, "x [redacted]");
      for (const leak of ["sealed", "keymaterial", "Ab3", "hunter2", "\x1b", "\x9b", "\x07"]) {
        assert(!text.includes(leak), `${form} ${amount} shows ${leak}`);
      }
    }
  }
});

Deno.test("a secret is masked across the pieces and blocks of an output", () => {
  const filler = "some text\n".repeat(99_950);
  const pieces = [
    filler + PRIVATE_KEY.slice(0, 700),
    `${PRIVATE_KEY.slice(700)}\n${TOKEN.slice(0, 8)}`,
    TOKEN.slice(8),
  ];
  const blocks = [...maskedBlocks("command", blocksOf("command", pieces))];
  assertEquals(blocks.map((block) => block.replace(filler, "")), ["[redacted]", "[redacted]\n[redacted]"]);
});

Deno.test("what follows a megabyte of progress lines is not lost", () => {
  const blocks = blocksOf("command", [`${"99%\r".repeat(300_000)}100%\ndone`]);
  assertEquals([...shortenedOutput(blocks)], ["100%\ndone"]);
});

test("outputs that are too large to hold in memory arrive whole, and leave no file", async (box) => {
  const session = codexSession(box).prompt("go");
  const output = `${"é ".repeat(500)}\n`.repeat(1000);
  for (let nth = 0; nth < 12; nth++) session.bash("print", { output: output + output + nth });
  const printed = await outputs(box, session, "--full");
  assertEquals(printed.map((text, nth) => text === output + output + nth), Array(12).fill(true));
  assertEquals([...Deno.readDirSync(box.env.TMPDIR)], []);
});

test("a diff is coloured, and a pager may leave before the end", async (box) => {
  const session = patch(claudeSession(box).prompt("go"), "a.c", ["-old", "+new"]);
  session.bash("print", { output: numbered(50_000) });
  const script = `PAGER='head -n 20' xmarks show ${session.hash} --diff --full; echo "end $?"; read -r _`;
  const terminal = await Terminal.open(box, ["sh", "-c", script]);
  await terminal.shows("\nend 0");
  assertMatch(await terminal.screen("-e"), /\[31m-old[^]*\[32m\+new/);
});
