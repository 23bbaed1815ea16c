// One journey, on the real client of every agent. `agents/` has a file for each, which `client.ts` explains.
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { AGENTS, loadAgent } from "../../lib/agents/registry.ts";
import { killTree } from "../../lib/core/processes.ts";
import { commands, found } from "../agents/support.ts";
import { filesIn, otherMachine } from "../support/archive.ts";
import { type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { claudeSession } from "../support/sessions.ts";
import { sync, wayInto } from "../support/sync.ts";
import { Terminal } from "../support/terminal.ts";
import { type Ability, type Client, PROJECT } from "./client.ts";
import { succeed } from "./harness.ts";
import type { MockModel, Move } from "./mock_model.ts";

/** Their programs cannot be had without an account. */
const CLOSED = ["cursor", "antigravity"];
const PROMPT = "mend the cart";
const REPLY = "The cart is mended.";
/** What it prints is not in its text. */
const COMMAND = "echo from-the-$((6 * 7)); exit 3";
const PRINTED = "from-the-42";

/** A client on one machine. */
interface Place {
  client: Client;
  box: Sandbox;
  dir: string;
  model: MockModel;
}

async function install(client: Client, box: Sandbox): Promise<Place> {
  const dir = box.mkdir(PROJECT);
  box.write(".config/xmarks/config.jsonc", '{"summary.mode": "first"}');
  return { client, box, dir, model: await client.use(box, dir) };
}

const can = (client: Client, ability: Ability) => !client.cannot?.includes(ability);
const rowOf = async (box: Sandbox, id: string) => (await box.json(["xl", "-a", "--session", id]))[0];

/** Runs setup, and gives the files that it wrote. Before that, it checks that uninstall takes everything back. */
async function setUp({ client, box, dir }: Place) {
  const before = filesIn(box, ".");
  const changed = () => {
    const now = filesIn(box, ".");
    return Object.keys({ ...before, ...now })
      .filter((path) => before[path] !== now[path] && !/^\.\/(\.xmarks|\.cache)\/|\.bak$/.test(path));
  };
  await succeed(box, ["xmarks", "setup", "--yes"]);
  await succeed(box, ["xmarks", "uninstall", "--yes"]);
  assertEquals(changed(), [], "uninstall leaves the client's settings as they were");
  await succeed(box, ["xmarks", "setup", "--yes"]);
  const written = changed();
  await client.afterSetup?.(box, dir);
  return written;
}

/** The end of the last tool results that the model got, for a failure's message. */
const lastResults = (model: MockModel) =>
  model.requests.findLast((request) => request.includes(PRINTED))?.replace(/"tools":\[.*/, "").slice(-2000);

/** One turn with a command and an edit. Gives the session's id. */
async function firstTurn({ client, box, dir, model }: Place) {
  model.script[PROMPT] = [
    ...client.edit(box.write(`${dir}/a.txt`, "one\ntwo\n")),
    client.shell(COMMAND),
    ...can(client, "xs from inside") ? [client.shell("xs from inside")] : [],
    { text: REPLY },
  ];
  await succeed(box, client.ask(PROMPT), dir);
  assertEquals(box.read(`${dir}/a.txt`), "one\nthree\n", `the client made the edit: ${lastResults(model)}`);
  const hasSkills = model.requests.some((request) => request.includes("xmarks-recall"));
  assertEquals(hasSkills, (await loadAgent(client.agent)).skillsDir !== undefined, "the skills reach the model");
  const rows = await box.json(["xl", "-a"]);
  assertEquals(rows.map((row) => [row.tool, row.dir, row.summary, row.prompts]), [[client.agent, dir, PROMPT, 1]]);
  assertEquals(
    rows[0].headless,
    can(client, "scripted runs"),
    'it is known as scripted, unless it cannot "scripted runs"',
  );
  return rows[0].session_id as string;
}

/** A resumed turn, in which the model looks up the first one over MCP. Gives its answer. */
async function secondTurn(place: Place, id: string) {
  const { client, box, dir, model } = place;
  if (!(await loadAgent(client.agent)).mcp) return await resume(place, id, "where were we", []);
  const { hash } = await rowOf(box, id);
  const stranger = claudeSession(box, { dir, home: ".claude-other" }).prompt("the cart of a stranger");
  const calls = [client.mcp!("search", { query: "cart" }), client.mcp!("read", { session: hash })];
  const answer = await resume(place, id, "where were we", [], [...client.beforeMcp ?? [], ...calls]);
  const sent = model.requests.join("\n");
  for (const part of [`## session ${hash}`, "Withheld: 1 matching", `| ${REPLY}`, " steps"]) {
    assert(sent.includes(part), `the model got no "${part}" over MCP: ${lastResults(model)}`);
  }
  assert(!sent.includes("of a stranger"), "another account's session is withheld");
  box.remove(stranger.path);
  return answer;
}

/** What the first turn left must be found and shown, wherever the session is read from. */
async function assertRead({ client, box }: Place, id: string) {
  for (const search of [[PROMPT], ["--in", "replies", REPLY], ["--in", "output", PRINTED], ["-b", "mending carts"]]) {
    assertEquals(await found(box, ...search), [id], `xf ${search.join(" ")}`);
  }
  const runs = await commands(box, "xr", "command", "session_id", "exit_code");
  assertEquals(runs.filter(([command]) => command === COMMAND), [[COMMAND, id, can(client, "exit codes") ? 3 : null]]);
  const shown = await box.ok(["xmarks", "show", id, "--output", "--diff"]);
  assertMatch(shown, RegExp(`${PROMPT}[^]*a\\.txt[^]*│ ${PRINTED}\\n[^]*${REPLY}`));
  if (can(client, "diffs")) assertMatch(shown, /-two\n +\+three\n/);
  const { model, input_tokens, output_tokens } = await rowOf(box, id);
  if (can(client, "tokens")) {
    assert(model && input_tokens > 0 && output_tokens > 0, "the model and its tokens are known");
  }
}

async function star({ client, box }: Place, id: string) {
  if (!can(client, "xs from inside")) await succeed(box, ["xs", id, "from inside"]);
  assertEquals((await rowOf(box, id)).note, "from inside");
  await succeed(box, ["xs", id, "worth keeping"]);
  await waitFor("the kept copy", async () => (await rowOf(box, id)).kept);
}

async function answerOnScreen({ client, box }: Place, argv: string[], prompt: string, answer: string) {
  const terminal = await Terminal.open(box, argv);
  const pid = Number((await terminal.tmux("display", "-p", "#{pane_pid}")).stdout);
  await client.screen?.open?.(terminal);
  if (client.screen?.typeAt) {
    await terminal.shows(client.screen.typeAt);
    await terminal.enter(prompt, 600);
  }
  await terminal.shows(answer);
  await waitFor("the answer to be written", async () => (await found(box, "--in", "replies", answer)).length > 0);
  await killTree(pid);
  await terminal.tmux("kill-server");
  await box.settled();
}

/** Takes `xg` as far as it goes without an account. A fork then shows that the client can read the history. */
async function answerInFork({ client, box, dir, model }: Place, id: string, prompt: string) {
  const { stopsAt, fork } = client.needsAccount!;
  const terminal = await Terminal.open(box, ["xg", id]);
  await terminal.shows(stopsAt);
  await killTree(Number((await terminal.tmux("display", "-p", "#{pane_pid}")).stdout));
  await terminal.tmux("kill-server");
  await succeed(box, fork(id, prompt, dir), dir);
  assert(
    model.requests.some((request) => [prompt, PRINTED, REPLY].every((part) => request.includes(part))),
    `the model got the history with "${prompt}"`,
  );
  const copy = (await box.json(["xl", "-a", "--account", "default"])).find((row) => row.session_id !== id);
  assertEquals([copy.dir, copy.prompts], [dir, 1], "the fork counts only its own prompt");
  await succeed(box, ["xd", "--yes", copy.session_id]);
}

/** Prompts are counted over all sessions, because the turns that two branches share count for either of them. */
async function tally(box: Sandbox) {
  const rows = await box.json(["xl", "-a", "--account", "default"]);
  return { ids: rows.map((row) => row.session_id).sort(), prompts: rows.reduce((sum, row) => sum + row.prompts, 0) };
}

/** Resumes with `xg` from another directory. The model must get the history, and the session must go on. */
async function resume(place: Place, id: string, prompt: string, history: string[], moves: Move[] = []) {
  const { client, box, dir, model } = place;
  const answer = `Answer to ${prompt}.`;
  model.script[prompt] = [...moves, { text: answer }];
  if (client.needsAccount) return await answerInFork(place, id, prompt).then(() => answer);
  const before = await tally(box);
  const argv = ["xg", id, "--", ...client.resume(prompt)];
  await (client.screen ? answerOnScreen(place, argv, prompt, answer) : succeed(box, argv));
  assert(
    model.requests.some((request) => [prompt, PRINTED, REPLY, ...history].every((part) => request.includes(part))),
    `the model got the history with "${prompt}"`,
  );
  assertEquals(await tally(box), { ...before, prompts: before.prompts + 1 }, prompt);
  assertEquals((await rowOf(box, id)).dir, dir);
  return answer;
}

/** The session has gone on in two places. The branch that gets a new id must be a session to the client too. */
async function split(here: Place, id: string, answers: string[]) {
  assertStringIncludes(await sync(here.box), "went on in both places");
  const ids = (await Promise.all(answers.map((answer) => found(here.box, "--in", "replies", answer)))).flat();
  assertEquals(ids.map((each) => each === id).sort(), [false, true], "each answer is in one of the two sessions");
  const branch = ids.findIndex((each) => each !== id);
  await resume(here, ids[branch], "along the branch", [answers[branch]]);
  const sent = here.model.requests.filter((request) => request.includes("along the branch")).join();
  assert(!sent.includes(answers[1 - branch]), "the other branch is not in its history");
}

async function journey(client: Client, box: Sandbox) {
  const here = await install(client, box);
  const settingsFiles = await setUp(here);
  const id = await firstTurn(here);
  await assertRead(here, id);
  if ((await loadAgent(client.agent)).hooks) {
    assertMatch(await succeed(box, ["xmarks", "doctor"]), /last fired/);
    assertEquals(box.rows().map((row) => [row.tool, row.session_id, row.prompts]), [[client.agent, id, 1]]);
  }
  // A note would hide the title, and so would the setting that keeps the hooks from asking for summaries.
  const env = { XMARKS_SESSIONS: box.path("no-rows.jsonl"), XDG_CONFIG_HOME: box.path("no-settings") };
  const [{ title }] = await box.json(["xl", "-a"], { env });
  assertEquals(title, client.title ?? PROMPT);

  const second = await secondTurn(here, id);
  await star(here, id);
  const there = await install(client, otherMachine(box));
  assertStringIncludes(await sync(box, "there", "--via", wayInto(there.box)), "sent 1 session");

  for (const path of client.sessionFiles) await box.ok(["rm", "-rf", path]);
  assertEquals((await rowOf(box, id)).transcript, null, "the client's own files are gone");
  await assertRead(here, id);
  const third = await resume(here, id, "after the restore", [second]);
  const elsewhere = await resume(there, id, "on the other machine", [second]);
  await assertRead(there, id);
  if (!client.needsAccount) await split(here, id, [third, elsewhere]);

  await succeed(box, ["xmarks", "uninstall", "--yes"]);
  const isStillSetUp = (path: string) => box.exists(path) && /xmarks(-hook|"|\])/.test(box.read(path));
  assertEquals(settingsFiles.filter(isStillSetUp), []);
}

const clients = new Map<string, Client>();
for (const name of Array.from(Deno.readDirSync(new URL("agents", import.meta.url)), ({ name }) => name).sort()) {
  clients.set(name.replace(/\.ts$/, ""), (await import(`./agents/${name}`)).client);
}

Deno.test("every agent whose client can be had is under contract", () => {
  const described = [...clients.values()].map(({ agent }) => agent);
  assertEquals(AGENTS.map(({ name }) => name).filter((name) => !described.includes(name)), CLOSED);
});

for (const [name, client] of clients) test(`contract: ${name}`, (box) => journey(client, box));
