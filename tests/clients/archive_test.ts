import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { killTree } from "../../lib/core/processes.ts";
import { bytesOf, copyOf, fakeAgents, filesIn, keepPass, noise, otherMachine } from "../support/archive.ts";
import { type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { claudeSession, codexSession } from "../support/sessions.ts";
import { Terminal } from "../support/terminal.ts";
import { useClaude, useCodex } from "./harness.ts";
import type { MockModel } from "./mock_model.ts";

const [QUESTION, ANSWER, FOLLOW_UP] = ["what is the codeword", "It is marmalade.", "and once more"];

const CLIENTS = {
  claude: {
    use: useClaude,
    run: (command: string) => ({ tool: "Bash", input: { command } }),
    ask: ["claude", "-p"],
    flags: [],
  },
  codex: {
    use: useCodex,
    run: (cmd: string) => ({ tool: "exec_command", input: { cmd } }),
    ask: ["codex", "exec", "--skip-git-repo-check"],
    flags: ["--no-daemon"],
  },
};

/** Runs xg on a terminal, and gives the request in which the agent sends `text`. */
async function requestAfter(box: Sandbox, model: MockModel, argv: string[], text: string) {
  model.requests.length = 0;
  const terminal = await Terminal.open(box, ["xg", ...argv]);
  // An agent that is still closing would write into the home while that is removed.
  const pid = (await terminal.tmux("display", "-p", "#{pane_pid}")).stdout.trim();
  box.cleanups.push(() => killTree(Number(pid)));
  let screen = "";
  return await waitFor(() => `a request; the screen shows:\n${screen}`, async () => {
    screen = await terminal.screen();
    // Codex sends the text in a request for a title too.
    return model.requests.filter((request) => !request.includes("single-line task title"))
      .find((request) => request.includes(text) && request.includes('"tools":[{'));
  });
}

/** Exports the one session of a home and imports it into another. Gives its hash. */
async function carry(box: Sandbox, other: Sandbox) {
  const [{ hash }] = await box.json(["xl", "-a"]);
  await other.ok(["xmarks", "import"], { stdin: (await box.run(["xmarks", "export", hash])).bytes });
  return hash;
}

for (const [name, client] of Object.entries(CLIENTS)) {
  const resumes = async (box: Sandbox, model: MockModel, hash: string) => {
    const request = await requestAfter(box, model, [hash, "--", ...client.flags, FOLLOW_UP], FOLLOW_UP);
    for (const text of [QUESTION, ANSWER]) assertStringIncludes(request, text);
    return request;
  };

  test(`${name} resumes an export from which a secret in a command's output was masked`, async (box) => {
    const [dir, secret] = [box.mkdir("shop"), "Zq7Lm2Xv9Rt4Kw8Np3Hs6Bd1"];
    box.write("shop/settings", `REGION=north\nDB_PASSWORD=${secret}\n`);
    const first = client.use(box, dir);
    first.script[QUESTION] = [client.run("cat settings"), { text: ANSWER }];
    await box.run([...client.ask, QUESTION], { cwd: dir });
    assertStringIncludes(first.requests.join(), secret);
    const other = otherMachine(box);
    const request = await resumes(other, client.use(other, other.mkdir("shop")), await carry(box, other));
    assertEquals([secret, "REGION=north", "DB_PASSWORD=[redacted]"].map((it) => request.includes(it)), [
      false,
      true,
      true,
    ]);
  });

  test(`${name} takes over another agent's session`, async (box) => {
    const session = (name === "claude" ? codexSession : claudeSession)(box).prompt(QUESTION).reply(ANSWER);
    const argv = [session.hash, "--with", name, "--", ...client.flags];
    assertStringIncludes(await requestAfter(box, client.use(box, session.dir), argv, "Take over"), ANSWER);
  });
}

for (const name of ["gemini", "copilot", "opencode1", "qwen"]) {
  const { client } = await import(`./agents/${name}.ts`);
  test(`${name} takes over another agent's session`, async (box) => {
    const session = claudeSession(box).prompt(QUESTION).reply(ANSWER);
    const model = await client.use(box, session.dir);
    if (name === "copilot") box.env.COPILOT_ALLOW_ALL = "true";
    assertStringIncludes(await requestAfter(box, model, [session.hash, "--with", client.agent], "Take over"), ANSWER);
  });
}

test("codex resumes a fork after all of its ancestors were deleted", async (box) => {
  const dir = box.mkdir("shop");
  const model = useCodex(box, dir);
  model.script[QUESTION] = [{ text: ANSWER }];
  await box.run([...CLIENTS.codex.ask, QUESTION], { cwd: dir });
  const [parent] = await box.json(["xl", "-a"]);
  await box.run([...CLIENTS.codex.ask, "fork", parent.session_id, "try another way"], { cwd: dir });
  const [fork] = await box.json(["xl", "another way"]);
  assert(fork.hash !== parent.hash);
  await box.ok(["xs", fork.hash]);
  box.remove(".codex/sessions");
  const request = await requestAfter(box, model, [fork.hash, "--", "--no-daemon", FOLLOW_UP], FOLLOW_UP);
  for (const text of [ANSWER, "try another way"]) assertStringIncludes(request, text);
});

// This test is here because only the namespaces of these tests allow a small file system of its own.
test("a full disk loses no copy, and leaves no half of a restore or an import", async (box) => {
  fakeAgents(box);
  const bundled = claudeSession(otherMachine(box)).prompt(noise(300));
  const { bytes: bundle } = await bundled.box.run(["xmarks", "export", bundled.hash]);
  await box.ok(["mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", box.home]);
  box.cleanups.push(() => box.ok(["umount", "--lazy", box.home], { cwd: "/" }));
  const fill = (spare: number) => box.ok(["sh", "-c", `cat /dev/zero >filler 2>&-; truncate -s -${spare}K filler`]);
  const session = claudeSession(box).prompt("first words").reply(noise(200));
  await box.ok(["xs", session.hash]);
  const [original, copy, rows] = [box.read(session.path), bytesOf(box, copyOf(session)), box.rows()];
  session.prompt("later words");

  for (const spare of [0, 100, 300]) {
    await fill(spare);
    if (spare < 300) await keepPass(box);
    assertEquals((await box.run(["xmarks", "import"], { stdin: bundle })).code, 1);
    assertEquals([Object.keys(filesIn(box, ".xmarks/archive")), box.rows()], [[copyOf(session)], rows]);
    assertEquals(bytesOf(box, copyOf(session)), copy);
  }
  assertStringIncludes(box.read(".xmarks/hook.log"), "No space left");

  box.remove(session.path);
  await fill(100);
  const { code, stderr } = await box.run(["xg", session.hash]);
  assertEquals([code, filesIn(box, ".claude")], [1, {}]);
  assertStringIncludes(stderr, "No space left");
  box.remove("filler");
  await box.run(["xg", session.hash]);
  assertEquals(box.read(session.path), original);
});
