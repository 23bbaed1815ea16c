import { assertEquals } from "@std/assert";
import { recalled, useShell } from "../support/history.ts";
import { BIN, parseLines, test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { useClaude } from "./harness.ts";

test("what the real Claude Code ran is logged, and in the shell's own history file after it exits", async (box) => {
  const dir = box.mkdir("shop");
  const commands = ["echo テスト\necho two", "exit 3", "xr --raw exit >found"];
  useClaude(box, dir).script["run it"] = commands.map((command) => ({ tool: "Bash", input: { command } }));
  useShell(box, "bash");
  box.env.XMARKS_AUTOSUMMARY = "first";
  box.write(".bashrc", `PS1='ready> '; HISTFILE=~/elsewhere; . '${BIN}/xmarks.sh'`);
  const run = [{ hooks: [{ type: "command", command: `${BIN}/xmarks-hook` }] }];
  const hooks = { PostToolUse: run, PostToolUseFailure: run, SessionEnd: run };
  box.write(".claude/settings.json", JSON.stringify({ ...JSON.parse(box.read(".claude/settings.json")), hooks }));

  const terminal = await Terminal.open(box, ["bash"], { cwd: dir });
  await terminal.enter("claude 'run it'");
  await terminal.shows("Done.");
  assertEquals(box.read("shop/found").split("\n")[0], "exit 3");
  await terminal.enter("/exit", 500);
  await waitFor("the flush", () => box.exists("elsewhere") && box.read("elsewhere").includes("exit 3"));
  assertEquals(await recalled(box, "bash", { path: "elsewhere" }), ["eval $'echo テスト\\necho two'", "exit 3"]);
  const [{ hash }] = await box.json(["xl"]);
  assertEquals(
    parseLines(await box.ok(["xmarks", "tail", hash])).map((record) => [record.hook_event, record.exit_code]),
    [
      ["PostToolUse", 0],
      ["PostToolUseFailure", 3],
      ["PostToolUse", 0],
    ],
  );
});
