import { assertEquals } from "@std/assert";
import { fixtureJson, test, toLines } from "../support/sandbox.ts";
import { assertSamples, commands, found, listed, resumed, sendPayload } from "./support.ts";

const samples = fixtureJson("copilot/expected.json").sessions;
const ID = samples[1].id;
const FOLDER = `.copilot/session-state/${ID}`;

const event = (type: string, data: object) => ({ type, data, id: crypto.randomUUID(), timestamp: new Date() });
const call = (toolName: string, input: object, ending: object) => {
  const toolCallId = crypto.randomUUID();
  return [
    event("tool.execution_start", { toolCallId, toolName, arguments: input }),
    event("tool.execution_complete", { toolCallId, success: true, ...ending }),
  ];
};

test("the Copilot samples give what is expected, however the files were saved", async (box) => {
  box.copyFixture("copilot/home", ".copilot");
  await assertSamples(box, "copilot", samples);
  assertEquals(await found(box, "Count the source"), []);
  for (const path of [`${FOLDER}/events.jsonl`, `${FOLDER}/workspace.yaml`]) {
    box.write(path, `\ufeff${box.read(path).trimEnd().replaceAll("\n", "\r\n")}`);
  }
  await assertSamples(box, "copilot", samples);
});

test("a Copilot session follows its workspace file, and does without it", async (box) => {
  box.copyFixture("copilot/home", ".copilot");
  const shown = async (workspace: string) => {
    box.write(`${FOLDER}/workspace.yaml`, workspace);
    return (await listed(box, "title", "dir"))[1];
  };
  assertEquals(await shown("name: 007\nuser_named: true\ncwd: '/a: b'\n"), ["007", "/a: b"]);
  assertEquals(await shown("name: >-\n  Rate\n  limits\nuser_named: false\n"), ["Rate limits", "/home/dev/api"]);
  assertEquals(await shown("name: [\n"), ["add a rate limiter to the API", "/home/dev/api"]);
});

test("Copilot's jobs run while it is open, and end as it reports", async (box) => {
  box.copyFixture("copilot/home", ".copilot");
  box.write(`${FOLDER}/inuse.${Deno.pid}.lock`, "");
  assertEquals(await listed(box, "live"), [[false], [true]]);
  assertEquals(await commands(box, "xj", "status"), [["running"]]);
  const slow = "<command with shellId: 7 is still running after 30 seconds. Use read_bash to wait.>";
  box.append(
    `${FOLDER}/events.jsonl`,
    toLines([
      event("system.notification", { kind: { type: "shell_completed", shellId: "3", exitCode: 2 } }),
      ...call("bash", { command: "slow" }, { result: { content: `so far\n${slow}` } }),
      ...call("stop_bash", { shellId: "7" }, { result: { content: "<command with id: 7 stopped>" } }),
      ...call("bash", { command: "denied", mode: "async" }, { success: false, error: { code: "denied" } }),
      event("user.message", { content: "a skill's text", source: "skill-pdf" }),
    ]),
  );
  assertEquals(await commands(box, "xj", "status", "exit_code"), [["failed", 2], ["killed", null]]);
  assertEquals(await listed(box, "prompts"), [[1], [3]]);
});

test("a Copilot session is starred from inside, and resumes under its own home", async (box) => {
  box.copyFixture("copilot/home", ".copilot-work");
  box.write(`.copilot-work/session-state/${ID}/workspace.yaml`, `cwd: ${box.mkdir("api")}\n`);
  await box.ok(["xs", "why"], { env: { COPILOT_AGENT_SESSION_ID: ID } });
  assertEquals(await listed(box, "account", "note"), [["work", null], ["work", "why"]]);
  assertEquals(await resumed(box, "copilot", "COPILOT_HOME", "2f58ff"), [
    box.path("api"),
    box.path(".copilot-work"),
    `--resume=${ID}`,
  ]);
});

test("Copilot's hooks record the session, and none for a subagent", async (box) => {
  box.copyFixture("copilot/home", ".copilot");
  const before = await commands(box, "xr", "command");
  const names = "sessionStart userPromptSubmitted userPromptSubmitted-subagent preToolUse postToolUse agentStop " +
    "postToolUse-background sessionEnd";
  for (const name of names.split(" ")) assertEquals(await sendPayload(box, "copilot", name), "");
  await sendPayload(box, "copilot", "postToolUse", { sessionId: "c7eed4b3-86d6-4cfd-a20f-2e7cc100fe3b" });
  assertEquals(box.rows().map((row) => [row.tool, row.reason, row.prompts]), [["copilot", "complete", 1]]);
  assertEquals(await commands(box, "xr", "command"), before);
  await box.settled();
  box.remove(".copilot");
  assertEquals(await commands(box, "xj", "tool", "command"), [["copilot", "echo listening; sleep 500"]]);
});
