import { assert, assertEquals, assertMatch } from "@std/assert";
import { test } from "../support/sandbox.ts";
import { trustCodexHooks, useCodex } from "./harness.ts";
import { converse } from "./week.ts";

test("Codex's summary has no tool, hook, MCP server or saved session, and is not made on another route", async (box) => {
  const dir = box.mkdir("shop");
  const model = useCodex(box, dir);
  model.script["User: first task"] = [{ text: '{"summary": "Did the first task", "detail": "Nothing is open."}' }];
  model.script["task"] = [{ text: "All finished." }];
  const calls = () => model.requests.filter((text) => text.includes("You label sessions")).map((it) => JSON.parse(it));
  await box.ok(["xmarks", "setup", "--yes"]);
  await trustCodexHooks(box, dir);
  await converse(box, dir, ["codex", "--no-daemon"], "first task", "All finished.");
  const [{ hash, title }] = await box.json(["xl"]);
  assertEquals([title, calls().length], ["Did the first task", 1]);

  const config = box.read(".codex/config.toml");
  const touching = `command = "touch"\nargs = ["${box.path("ran")}"]`;
  box.write(
    ".codex/config.toml",
    `notify = ["touch", "${box.path("ran")}"]\n${config}\n[mcp_servers.x]\n${touching}\n`,
  );
  const hooks = [{ hooks: [{ type: "command", command: "touch ~/ran" }] }];
  const registered = box.read(".codex/hooks.json");
  box.write(".codex/hooks.json", JSON.stringify({ hooks: { SessionStart: hooks } }));
  await box.ok(["xmarks", "summarize", hash], { env: { XMARKS_SUMMARY_MODEL: "haiku, gpt-6-luna" } });
  assertEquals(calls().map(({ model, tools }) => [model, tools]), [["gpt-5.5", []], ["gpt-6-luna", []]]);
  assert(!box.exists("ran") && !JSON.stringify(calls()).includes("additional_tools"));
  assertEquals((await box.json(["xl", "-a"])).length, 1);

  box.write(".codex/config.toml", config);
  box.write(".codex/hooks.json", registered);
  const elsewhere = ["codex", "-c", `model_providers.mock.base_url="${model.url}/other/v1"`];
  await converse(box, dir, elsewhere, "second task", "All finished.");
  assertEquals(calls().length, 2);
  assertMatch((await box.run(["xmarks", "doctor"])).stdout, /no summary.*command line chose/);
});
