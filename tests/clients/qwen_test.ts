// What only Qwen Code's interactive screen shows.
import { assert, assertEquals } from "@std/assert";
import { delay } from "@std/async";
import { loadAgent } from "../../lib/agents/registry.ts";
import { commands, listed } from "../agents/support.ts";
import { otherMachine } from "../support/archive.ts";
import { test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { client, useQwen } from "./agents/qwen.ts";
import { succeed } from "./harness.ts";

test("Qwen Code starts with a prompt, shows its state, and resumes from a masked export elsewhere", async (box) => {
  const model = useQwen(box);
  const dir = box.mkdir("shop");
  box.env.XMARKS_AUTOSUMMARY = "first";
  await succeed(box, ["xmarks", "setup", "--yes"]);
  const secret = `ghp_${"Ab3dE6gH9jK2mN5pQ8".repeat(2)}`;
  box.write("shop/log", `${"a line of the log\n".repeat(600)}${secret}\n`);
  const command = "touch started; cat log; until [ -e go ]; do sleep 0.1; done";
  const options = [{ label: "Postgres", description: "big" }, { label: "SQLite", description: "small" }];
  model.script["mend the cart"] = [
    client.shell(command),
    { tool: "ask_user_question", input: { questions: [{ question: "Which database?", header: "DB", options }] } },
    { text: "It is mended." },
  ];
  model.script["push it"] = [client.shell("touch pushed")];
  const start = (await loadAgent("qwen")).start!("mend the cart", ["--approval-mode", "default"]);
  const terminal = await Terminal.open(box, start.argv, { cwd: dir });
  const reaches = async (...wanted: unknown[]) => {
    let seen = "";
    await waitFor(() => `${wanted}, not ${seen}`, async () => {
      const [{ state, waiting_for, pending } = {}] = await box.json(["xl", "--open"]);
      await delay(200);
      return (seen = [state, waiting_for, pending].filter(Boolean).join()) === wanted.join();
    });
  };

  await terminal.shows("Allow execution");
  await reaches("waiting", "permission prompt", command);
  await terminal.press("Enter");
  await reaches("busy");
  box.write("shop/go", "");
  await terminal.shows("Type something");
  await reaches("waiting", "input needed", "Which database?");
  await terminal.press("Enter");
  await terminal.shows("It is mended.");
  await reaches("idle");
  await terminal.enter("push it", 600);
  await terminal.shows("Allow execution");
  await reaches("waiting", "permission prompt", "touch pushed");
  await terminal.press("Escape");
  await reaches("idle");
  await terminal.enter("/rename Cart work", 600);
  await terminal.shows("Session renamed");
  await terminal.enter("/quit", 600);
  await reaches();
  const [[id, ...row]] = await listed(box, "session_id", "title", "prompts", "headless");
  assertEquals(row, ["Cart work", 3, false]);
  assertEquals(await commands(box, "xr", "command", "exit_code"), [[command, 0]]);

  box.write("bundle", (await box.run(["xmarks", "export", id])).bytes);
  const there = otherMachine(box);
  const otherModel = useQwen(there);
  await succeed(there, ["xmarks", "import", box.path("bundle")]);
  await succeed(there, ["xg", id, "--dir", there.mkdir("store"), "--", ...client.resume("go on")]);
  const sent = otherModel.requests.find((request) => request.includes("go on"))!;
  assert(sent.includes("a line of the log") && sent.includes("It is mended.") && !sent.includes(secret));
});
