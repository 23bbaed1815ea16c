import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { commands, listed, shown } from "../agents/support.ts";
import { otherMachine } from "../support/archive.ts";
import { TOKEN } from "../support/details.ts";
import { Repo } from "../support/repository.ts";
import { ROOT, type Sandbox, test, waitFor } from "../support/sandbox.ts";
import { claudeSession } from "../support/sessions.ts";
import { sync, wayInto } from "../support/sync.ts";
import { Terminal } from "../support/terminal.ts";
import { client, usePi } from "./agents/pi.ts";
import { succeed } from "./harness.ts";

const EXAMPLES = `${ROOT}/.toolchain/clients/node_modules/@earendil-works/pi-coding-agent/examples/extensions`;
const PAUSE = 400;

async function reaches(box: Sandbox, state: string) {
  let rows: Awaited<ReturnType<Sandbox["json"]>> = [];
  await waitFor(() => `${state} in ${JSON.stringify(rows)}`, async () => {
    rows = await box.json(["xl", "--open"]);
    return rows.length === 1 && rows[0].state === state;
  });
  return rows[0];
}

/** Types a prompt, and waits until the screen shows what follows from it. */
async function say(terminal: Terminal, prompt: string, expected: string | RegExp) {
  await terminal.enter(prompt, PAUSE);
  await terminal.shows(expected);
}

test("Pi on a terminal: its states, a refusal, xs by hand, another branch, a clone and a lost terminal", async (box) => {
  const model = usePi(box, { settings: { extensions: [`${EXAMPLES}/permission-gate.ts`] } });
  const dir = box.mkdir("shop");
  const slow = "rm -rf build; until test -e release; do sleep 0.2; done";
  model.script["run it"] = [client.shell("rm -rf src"), client.shell(slow), { text: "It ran." }];
  model.script["first way"] = [{ text: "Went first." }];
  model.script["second way"] = [{ text: "Went second." }];
  await succeed(box, ["xmarks", "setup", "--yes"]);
  const terminal = await Terminal.open(box, ["pi"], { cwd: dir });
  const { session_id: id } = await reaches(box, "idle");

  await say(terminal, "run it", "Allow?");
  assertMatch((await reaches(box, "waiting")).pending, /rm -rf src/);
  await terminal.press("Down", "Enter");
  await terminal.shows(/until test[^]*Allow\?/);
  await terminal.press("Enter");
  await reaches(box, "busy");
  box.write("shop/release", "");
  await reaches(box, "idle");

  await say(terminal, "first way", "Went first.");
  await say(terminal, "/tree", "Session Tree");
  await terminal.press("Up", "Enter");
  await terminal.shows("Summarize branch?");
  await terminal.press("Enter");
  await terminal.shows("Navigated");
  await terminal.press("C-u");
  await say(terminal, "second way", "Went second.");
  await say(terminal, "/clone", "Cloned");
  await say(terminal, "in the clone", "Done.");
  const clone = (await reaches(box, "idle")).session_id;
  await terminal.press("C-d");
  await waitFor("the exit", () => box.rows().at(-1).reason === "quit");
  assertEquals(await listed(box, "session_id", "prompts", "reason"), [[id, 2, "fork"], [clone, 1, "quit"]]);
  assertEquals(await commands(box, "xr", "command", "exit_code"), [[slow, 0]]);
  assertEquals((await shown(box, id)).filter((step) => step.startsWith("undone")), [
    "undone | prompt | first way",
    "undone | reply | Went first.",
  ]);

  const again = await Terminal.open(box, ["xg", id]);
  await again.shows("Went second.");
  await reaches(box, "idle");
  await again.enter("!xs not the newest", PAUSE);
  await waitFor("the note", async () => (await box.json(["xl", "-s"]).catch(() => []))[0]?.session_id === id);
  await again.tmux("kill-server");
  await waitFor("the end", () => box.rows().some((row) => row.reason === "signal"));
  const reopened = await waitFor("Pi to go", async () => (await box.run(["xg", "--interrupted", "--print"])).stdout);
  assertMatch(reopened, RegExp(`^[^\\n]*pi --session ${id}\\n$`));
});

test("a scripted run of Pi gets the brief once, and is hidden until a person goes on with it", async (box) => {
  const repo = await Repo.on(box);
  const model = usePi(box, { home: "work/agent" });
  box.env.PI_CODING_AGENT_DIR = box.path("work/agent");
  await succeed(box, ["xmarks", "setup", "--yes"]);
  await repo.commit("Add a cart");
  const log = { stage: "done", tldr: "Built the cart" };
  await box.ok(["xmarks", "log", "write"], { cwd: repo.dir, stdin: JSON.stringify(log) });
  await succeed(box, ["pi", "-p", "by script", "and once more"], repo.dir);
  assertEquals(model.requests.map((request) => request.split("Built the cart").length - 1), [1, 1]);
  delete box.env.PI_CODING_AGENT_DIR;
  assertEquals(await listed(box, "account", "prompts", "headless"), [["work", 2, true]]);

  const terminal = await Terminal.open(box, ["xg", box.rows()[0].session_id]);
  await terminal.shows("and once more");
  await waitFor("the hook", () => box.rows()[0].reopened);
  await say(terminal, "by hand", /by hand[^]*Done/);
  assertEquals(await listed(box, "account", "prompts", "headless"), [["work", 3, false]]);
});

test("a Pi session runs where it was moved, on another machine, and again where it began", async (box) => {
  const other = otherMachine(box);
  const [here, there] = [usePi(box), usePi(other)];
  const [shop, annex, abroad] = [box.mkdir("shop"), box.mkdir("annex"), other.mkdir("shop")];
  const ask = async (place: Sandbox, prompt: string, ...words: string[]) => {
    (place === box ? here : there).script[prompt] = [client.shell("pwd")];
    await succeed(place, [...words, "-p", prompt], place === box ? shop : undefined);
  };
  await ask(box, "at first", "pi");
  const [[id]] = await listed(box, "session_id");
  await succeed(box, ["xs", id]);
  await sync(box, "other", "--via", wayInto(other));
  await ask(other, "abroad", "xg", id, "--");
  await sync(box, "other", "--via", wayInto(other));
  assertEquals(await listed(box, "session_id", "dir", "prompts"), [[id, shop, 2]]);
  await ask(box, "back home", "xg", id, "--");
  await ask(box, "next door", "xg", id, "--dir", annex, "--");
  await sync(box, "other", "--via", wayInto(other));

  assertEquals(await listed(box, "session_id", "dir", "prompts"), [[id, annex, 4]]);
  assertEquals(await listed(other, "session_id", "dir", "prompts"), [[id, abroad, 4]]);
  const places = [shop, abroad, shop, annex];
  assertEquals((await commands(box, "xr", "cwd")).flat(), places);
  const { messages } = JSON.parse(here.requests.at(-1)!);
  assertEquals(
    messages.flatMap(({ role, content }: Record<string, string>) => role === "tool" ? content.trim() : []),
    places,
  );
  assertStringIncludes(await box.ok(["xg", id, "--print"]), `pi --session ${id}`);
});

test("a session that Pi was told to write elsewhere is found, kept and resumed", async (box) => {
  const model = usePi(box, { settings: { sessionDir: ".pi/chats" } });
  await succeed(box, ["xmarks", "setup", "--yes"]);
  await succeed(box, ["pi", "-p", "in the project"], box.mkdir("shop"));
  const [[id, transcript]] = await listed(box, "session_id", "transcript");
  assertStringIncludes(transcript, "/shop/.pi/chats/");
  await succeed(box, ["xs", id]);
  await succeed(box, ["xg", id, "--", "-p", "once more"]);
  box.remove("shop/.pi");
  await succeed(box, ["xg", id, "--", "-p", "after the restore"]);
  assertMatch(model.requests.at(-1)!, /in the project.*once more.*after the restore/);
  assertEquals(await listed(box, "session_id", "prompts"), [[id, 3]]);
});

test("a masked export of a Pi session resumes, and Pi takes over another agent's session", async (box) => {
  const other = otherMachine(box);
  usePi(box).script["show the key"] = [client.shell(`echo ${TOKEN}`), { text: "That is the key." }];
  const model = usePi(other);
  await succeed(box, ["pi", "-p", "show the key"], box.mkdir("shop"));
  const [[id]] = await listed(box, "session_id");
  await other.run(["xmarks", "import"], { stdin: (await box.run(["xmarks", "export", id])).bytes });
  await succeed(other, ["xg", id, "--dir", other.mkdir("store"), "--", "-p", "go on"]);
  assertStringIncludes(model.requests[0], "That is the key.");
  assert(!model.requests[0].includes(TOKEN));

  const claude = claudeSession(other, { dir: other.path("store") }).prompt("count the crates");
  await succeed(other, ["xg", claude.id, "--with", "pi", "--", "--print"]);
  assertStringIncludes(model.requests[1], "count the crates");
});
