import { assertEquals } from "@std/assert";
import { expandGlobSync } from "@std/fs/expand-glob";
import { test } from "../support/sandbox.ts";

test("each agent finds the skills once, also after Claude Code arrives", async (box) => {
  for (const home of [".cursor", ".gemini/antigravity-cli", ".copilot", ".local/share/opencode"]) box.mkdir(home);
  const foldersAfter = async (command: string) => {
    await box.ok(["xmarks", command, "--yes"], { env: { SHELL: "/bin/bash" } });
    const skills = Array.from(expandGlobSync("**/SKILL.md", { root: box.home }));
    return [...new Set(skills.map(({ path }) => path.slice(box.home.length + 1).split("/skills/")[0]))].sort();
  };
  assertEquals(await foldersAfter("setup"), [".config/opencode", ".copilot", ".cursor", ".gemini", ".gemini/config"]);
  box.mkdir(".claude");
  assertEquals(await foldersAfter("setup"), [".claude", ".copilot", ".gemini", ".gemini/config"]);
  assertEquals(await foldersAfter("uninstall"), []);
});
