import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { delay } from "@std/async";
import { HOME, steps } from "../agents/opencode_support.ts";
import { commands, found, listed } from "../agents/support.ts";
import { otherMachine } from "../support/archive.ts";
import { type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { Terminal } from "../support/terminal.ts";
import { succeed as succeedIn } from "./harness.ts";
import type { MockModel } from "./mock_model.ts";
import { upgradeOpencode, useOpencode } from "./other_agents.ts";

const COMMAND = "echo from-the-shell; exit 3";

/** What differs between the versions. */
const VERSIONS = {
  1: {
    flags: [],
    shell: (command: string) => ({ tool: "bash", input: { command } }),
    delegate: (prompt: string) => ({ tool: "task", input: { subagent_type: "general", description: "Sub", prompt } }),
  },
  2: {
    flags: ["--standalone"],
    shell: (command: string, background = false) => ({ tool: "shell", input: { command, background } }),
    delegate: (prompt: string) => ({ tool: "subagent", input: { agent: "general", description: "Sub", prompt } }),
  },
};

function use(box: Sandbox, version: 1 | 2) {
  const model = useOpencode(box);
  if (version === 2) upgradeOpencode(box);
  const { shell, delegate } = VERSIONS[version];
  model.script["run it"] = [shell(COMMAND), delegate("count them"), { text: "Ran it." }];
  model.script["count them"] = [shell("echo 7")];
  return model;
}

const succeed = (box: Sandbox, argv: string[], cwd = box.mkdir("My Shop")) => succeedIn(box, argv, cwd);

const runs = (box: Sandbox) => commands(box, "xr", "command", "exit_code", "by");
const RUNS = [[COMMAND, 3, "agent"], ["echo 7", 0, "subagent"]];

/** Resumes in version 2 on a terminal, sends a prompt, and gives what the model was sent with it. */
async function resumeAndAsk(box: Sandbox, model: MockModel, prompt: string, ...words: string[]) {
  model.script[prompt] = [{ text: `Answer to ${prompt}.` }];
  const terminal = await Terminal.open(box, ["xg", ...words, "--", "--standalone"]);
  await terminal.shows(/Ran it[^]*ctrl\+p/);
  await terminal.enter(prompt, 500);
  await terminal.shows(`Answer to ${prompt}.`);
  await terminal.tmux("kill-server");
  const request = model.requests.findLast((request) => request.includes(prompt) && request.includes('"tools"'))!;
  assertStringIncludes(request, "Ran it.");
  return request;
}

test("a session that opencode 2 deleted is restored with its subagent, and moved", async (box) => {
  const model = use(box, 2);
  await succeed(box, ["opencode", "run", "--standalone", "--auto", "run it"]);
  assertEquals(await listed(box, "dir", "title", "summary", "headless"), [
    [box.path("My Shop"), "Mock title", "run it", true],
  ]);
  assertEquals(await runs(box), RUNS);
  const [[id]] = await listed(box, "session_id");
  await box.ok(["xs", id]);
  await succeed(box, ["opencode", "session", "delete", "--standalone", id]);
  assertEquals(await listed(box, "transcript"), [[null]]);

  // The printed command must not start an empty session under this id.
  const printed = (await box.run(["xg", "--print", id])).stdout;
  assert((await box.run(["sh", "-c", printed])).code !== 0);
  assertEquals(await listed(box, "transcript"), [[null]]);

  assertStringIncludes(await resumeAndAsk(box, model, "where were we", id), "from-the-shell");
  assertEquals(await listed(box, "session_id", "prompts", "headless"), [[id, 2, false]]);
  assertEquals((await runs(box)).slice(0, 2), RUNS);

  const moved = box.mkdir("moved");
  await succeed(box, ["xg", id, "--dir", moved, "--", "--version"]);
  model.script["mark it"] = [VERSIONS[2].shell("touch here")];
  await succeed(box, ["opencode", "run", "--standalone", "--auto", "--session", id, "mark it"], moved);
  assert(box.exists("moved/here"));
  assertEquals((await commands(box, "xr", "cwd")).flat().filter((_, nth) => nth % 2 === 0), [
    box.path("My Shop"),
    moved,
  ]);
});

test("an upgrade to opencode 2 changes no session, and a copy from version 1 is restored", async (box) => {
  const model = use(box, 1);
  model.script["other work"] = [{ text: "Ran it." }];
  await succeed(box, ["opencode", "run", "run it"]);
  await succeed(box, ["opencode", "run", "other work"]);
  const [[kept], [other]] = await listed(box, "session_id");
  await box.ok(["xs", kept]);
  await succeed(box, ["opencode", "session", "delete", kept]);
  const before = await steps(box, other);

  // Version 2 has not run yet, and so does not know the session.
  upgradeOpencode(box);
  await succeed(box, ["xg", other, "--", "--version"]);
  assertEquals(await steps(box, other), before);
  assertEquals(await listed(box, "session_id", "headless"), [[kept, true], [other, true]]);
  await resumeAndAsk(box, model, "after the upgrade", other);
  assertStringIncludes(await resumeAndAsk(box, model, "after the restore", kept), "from-the-shell");
  await box.ok(["rm", "-r", ".xmarks/archive"]);
  assertEquals(await listed(box, "session_id", "prompts"), [[other, 2], [kept, 2]]);
  assertEquals(await runs(box), RUNS);

  await succeed(box, ["opencode", "session", "delete", "--standalone", other]);
  assertEquals(await found(box, "other work"), []);
});

test("opencode 2 gets a session from another machine, and an earlier copy of its own", async (box) => {
  use(box, 2);
  await succeed(box, ["opencode", "run", "--standalone", "--auto", "run it"]);
  const [[id]] = await listed(box, "session_id");
  const other = otherMachine(box);
  const model = use(other, 2);
  other.mkdir("My Shop");
  await other.ok(["xmarks", "import"], { stdin: (await box.run(["xmarks", "export", id])).bytes });
  assertStringIncludes(await resumeAndAsk(other, model, "over here", id), "from-the-shell");
  assertEquals(await runs(other), RUNS);

  await other.ok(["xs", id]);
  const exported = JSON.parse(await succeed(other, ["opencode", "session", "export", "--standalone", id]));
  const cut = other.write("cut.json", JSON.stringify({ ...exported, messages: exported.messages.slice(0, 2) }));
  await succeed(other, ["opencode", "session", "delete", "--standalone", id]);
  await succeed(other, ["opencode", "session", "import", "--standalone", cut]);
  assertEquals(await listed(other, "prompts"), [[1]]);
  await succeed(other, ["xg", id, "--restore", "--", "--version"]);
  assertEquals(await listed(other, "prompts"), [[2]]);
});

for (const version of [1, 2] as const) {
  const { flags, shell, delegate } = VERSIONS[version];

  test(`opencode ${version} resumes a session that is only in the JSON files of an old release`, async (box) => {
    const model = use(box, version);
    box.copyFixture("opencode/storage", `${HOME}/storage`);
    await box.ok(["sh", "-c", `find ${HOME} -name '*.json' -exec sed -i "s|/home/dev|$HOME|" {} +`]);
    const dir = box.mkdir("shop");
    const [[id]] = await listed(box, "session_id");
    await succeed(box, ["xg", id, "--", "--version"]);
    await succeed(box, ["opencode", "run", ...flags, "--session", id, "go on"], dir);
    assertStringIncludes(model.requests.findLast((request) => request.includes("go on"))!, "echo boom");
    assertEquals(await listed(box, "prompts", "transcript"), [[2, box.path(`${HOME}/opencode.db#${id}`)]]);
  });

  test(`what is typed into the dialogs of opencode ${version} is read, and an undone turn is marked`, async (box) => {
    const model = use(box, version);
    const config = JSON.parse(box.read(".config/opencode/opencode.json"));
    box.write(
      ".config/opencode/opencode.json",
      JSON.stringify({ ...config, permission: { bash: { "touch *": "ask" } } }),
    );
    const options = [{ label: "Redis", description: "fast" }];
    const questions = [{ question: "Which store?", header: "Store", options }];
    // Only a subagent's request can be refused with a reason.
    model.script["build it"] = [{ tool: "question", input: { questions } }, delegate("make it"), { text: "Built." }];
    model.script["make it"] = [shell("touch nope")];
    model.script["drop the orders"] = [{ text: "Dropped." }];
    const terminal = await Terminal.open(box, ["opencode", ...flags, "--prompt=build it"], { cwd: box.mkdir("shop") });
    const answer = async (sign: string, ...keys: string[]) => {
      await terminal.shows(sign);
      await delay(500);
      await terminal.press(...keys);
      await delay(500);
    };
    await answer("Type your own answer", "2");
    await terminal.enter("use duckdb", 500);
    await answer("Allow once", "Right", "Right", "Enter");
    await terminal.enter("call it pelican", 500);
    await answer("Built.", "!");
    await terminal.enter("echo mine", 500);
    await waitFor("the command", async () => (await commands(box, "xr", "status")).some(([is]) => is !== "running"));
    await terminal.enter("drop the orders", 500);
    await terminal.shows("Dropped.");

    const prompts = async () =>
      (await steps(box, (await listed(box, "hash"))[0][0])).filter(({ kind }) => kind === "prompt");
    await terminal.enter("/undo", 700);
    await waitFor("the undo", async () => (await prompts()).at(-1).undone);
    assertEquals((await prompts()).map(({ text, form, undone }) => [text, form, undone]), [
      ["build it", undefined, undefined],
      ["use duckdb", "answer", undefined],
      ["call it pelican", "correction", undefined],
      ["drop the orders", undefined, true],
    ]);
    assertEquals(await commands(box, "xr", "command", "by"), [["echo mine", "user"]]);
    await answer("reverted", "C-u");
    await terminal.enter("/redo", 700);
    await waitFor("the redo", async () => !(await prompts()).at(-1).undone);
  });

  test(`a person who talks to opencode ${version} through an editor has an interactive session`, async (box) => {
    use(box, version);
    const cwd = box.mkdir("shop");
    const options = { args: ["opencode", "acp"], cwd, env: box.env, clearEnv: true, stderr: "null" } as const;
    await using agent = new Deno.Command("/usr/bin/env", { ...options, stdin: "piped", stdout: "piped" }).spawn();
    const [input, output] = [agent.stdin.getWriter(), agent.stdout.pipeThrough(new TextDecoderStream()).getReader()];
    let received = "";
    const call = async (method: string, params: object) => {
      await input.write(
        new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`),
      );
      while (true) {
        const reply = received.split("\n").slice(0, -1).map((line) => JSON.parse(line)).find(({ id }) => id === method);
        if (reply) return reply.result;
        const { value, done } = await output.read();
        assert(!done, received);
        received += value;
      }
    };
    await call("initialize", { protocolVersion: 1, clientCapabilities: {} });
    const { sessionId } = await call("session/new", { cwd, mcpServers: [] });
    const attached = { type: "resource", resource: { uri: `file://${cwd}/cart.js`, text: "let total = 0" } };
    await call("session/prompt", { sessionId, prompt: [{ type: "text", text: "why is it slow" }, attached] });
    await Promise.all([input.close(), output.cancel()]);
    assertEquals(await listed(box, "summary", "headless"), [["why is it slow", false]]);
  });
}

test("opencode 2's background commands are jobs", async (box) => {
  const model = use(box, 2);
  model.script["serve it"] = [VERSIONS[2].shell("until [ -e stop ]; do sleep 0.1; done; exit 4", true)];
  const cwd = box.mkdir("shop");
  const terminal = await Terminal.open(box, ["opencode", "--standalone", "--auto", "--prompt=serve it"], { cwd });
  await terminal.shows("Done.");
  assertEquals(await commands(box, "xj", "exit_code"), [[null]]);
  box.write("shop/stop", "");
  await waitFor("the job's end", async () => (await commands(box, "xj", "exit_code"))[0][0] === 4);
});
