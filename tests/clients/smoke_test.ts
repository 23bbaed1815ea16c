import { assertEquals } from "@std/assert";
import { test } from "../support/sandbox.ts";
import { useClaude, useCodex } from "./harness.ts";

test("scripted runs of the real clients are listed, with their commands", async (box) => {
  const dir = box.mkdir("shop");
  useClaude(box, dir).script["run it"] = [{ tool: "Bash", input: { command: "echo from-claude" } }];
  useCodex(box, dir).script["run it"] = [{ tool: "exec_command", input: { cmd: "echo from-codex" } }];
  await box.run(["claude", "-p", "run it"], { cwd: dir });
  await box.run(["codex", "exec", "--skip-git-repo-check", "run it"], { cwd: dir });
  const hits = await box.json(["xf", "--in", "commands", "from-"]);
  assertEquals(hits.map((hit) => [hit.tool, hit.dir, hit.headless, hit.match]), [
    ["claude", dir, true, "echo from-claude"],
    ["codex", dir, true, "echo from-codex"],
  ]);
});
