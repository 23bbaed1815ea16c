import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { parse } from "@std/yaml/parse";
import { Repo } from "./support/repository.ts";
import { type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

const NAMES = ["xmarks-log", "xmarks-recall", "xmarks-start"];

async function installed(box: Sandbox) {
  return (await box.ok(["find", ".", "-name", "SKILL.md"])).split("\n").filter(Boolean).sort();
}

for (
  const [homes, folders] of [
    [[".cursor"], [".cursor"]],
    // Cursor reads Claude Code's and Codex's skills, and would list its own a second time.
    [[".claude", ".codex", ".cursor", ".gemini/antigravity-cli"], [".claude", ".codex", ".gemini/config", ".gemini"]],
  ]
) {
  test(`setup gives the skills to ${homes.join(", ")}, and uninstall removes them all`, async (box) => {
    for (const home of homes) box.mkdir(home);
    if (folders.includes(".gemini")) box.write(".gemini/settings.json", "{}");
    await box.ok(["xmarks", "setup", "--yes"]);
    const expected = folders.flatMap((folder) => NAMES.map((name) => `./${folder}/skills/${name}/SKILL.md`));
    assertEquals(await installed(box), expected);
    await box.ok(["xmarks", "uninstall", "--yes"]);
    assertEquals(await installed(box), []);
  });
}

test("the skills name their phrases, and every command in them runs", async (box) => {
  const repo = await Repo.on(box);
  const session = claudeSession(box, { dir: "shop" }).prompt("a keyword").bash("echo keyword");
  await box.ok(["xmarks", "setup", "--yes"]);
  const texts = NAMES.map((name) => box.read(`.claude/skills/${name}/SKILL.md`));
  const heads = texts.map((text) => parse(text.split("---\n")[1]) as Record<string, string>);
  assertEquals(heads.map(({ name }) => name), NAMES);
  for (const phrase of ["end session", "save session", "wrap up", "세션 종료"]) {
    assertStringIncludes(heads[0].description, phrase);
  }
  for (const phrase of ["session start", "where were we", "continue", "세션 시작", "업무 준비"]) {
    assertStringIncludes(heads[2].description, phrase);
  }

  const commands = [...texts.join().matchAll(/```sh\n([^`]+)```|`(xmarks [^`]+)`/g)].map((it) => it[1] ?? it[2]);
  assert(commands.length >= 10);
  const examples = { WORD: "keyword", WORDS: "concrete", HASH: session.hash, STEP: "1", FILE: "1", NAME: "main" };
  for (const command of commands) {
    const filled = command.replace(/\b[A-Z]{4,}\b…?/g, (word) => examples[word.replace("…", "")] ?? word);
    await box.ok(["sh", "-c", filled], { cwd: repo.dir });
  }
});
