// After a year of use, the cost of a command still follows what has changed.
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { delay } from "@std/async";
import { DatabaseSync } from "node:sqlite";
import {
  bytesOf,
  copyOf,
  DAY,
  fakeAgents,
  filesIn,
  flipByte,
  keepPass,
  noise,
  otherMachine,
} from "./support/archive.ts";
import { parseLines, type Sandbox, test, toLines, waitFor } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const INDEX = `.cache/xmarks/index-${Deno.hostname()}.db`;
const DEBUG = { env: { XMARKS_DEBUG: "1" } };

const timesIn = (text: string, part: string) => text.split(part).length - 1;

function hold(box: Sandbox, lock: string) {
  const file = Deno.openSync(box.path(lock), { write: true, create: true });
  file.lockSync(true);
  return file;
}

async function largeSession(box: Sandbox) {
  fakeAgents(box);
  const session = claudeSession(box).prompt("first words");
  for (const middle of ["the launch is on the ninth", "more"]) {
    session.raw({ type: "file-history-snapshot", text: noise(600) }).reply(middle);
  }
  await box.ok(["xs", session.hash]);
  return session;
}

async function assertKeptWhole(box: Sandbox, session: { id: string; path: string }) {
  const text = box.read(session.path);
  assert((await box.run(["sh", "-c", `tail -n +2 ${copyOf(session)} | gzip -dcq`])).stdout === text);
  box.remove(session.path);
  await box.run(["xg", session.id]);
  assert(box.read(session.path) === text);
}

test("of a session that has grown, only the new part is compressed", async (box) => {
  const session = await largeSession(box);
  const copy = () => filesIn(box, ".xmarks/archive")[copyOf(session)];
  for (const text of ["more", noise(1500)]) {
    const [header] = copy().split("\n", 1);
    // Compressing anew would join the last block with what follows. gzip's ending has 10 bytes.
    const gzip = copy().slice(header.length + 1).slice(0, Number(header.split(" ")[2]) - 10);
    session.reply(text);
    await keepPass(box);
    assert(copy().startsWith(gzip, header.length + 1));
  }
  assertEquals(Object.keys(filesIn(box, ".xmarks/archive")), [copyOf(session)]);
  await assertKeptWhole(box, session);
});

test("a copy is not continued past an edit in the transcript, nor past damage to itself", async (box) => {
  const session = await largeSession(box);
  box.write(session.path, box.read(session.path).replace("ninth", "XXXXX"));
  await box.ok(["xs", session.prompt("more").hash, "edited"]);
  await assertKeptWhole(box, session);

  // A disk that rots leaves the file's time as it was.
  const { mtime } = Deno.statSync(box.path(copyOf(session)));
  flipByte(box, copyOf(session), 500_000);
  Deno.utimeSync(box.path(copyOf(session)), mtime!, mtime!);
  assertMatch((await box.run(["xs", session.prompt("still more").hash, "rotten"])).stderr, /is damaged/);
  await assertKeptWhole(box, session);
});

test("a session that is being kept holds up no other, and a command that waits for it says so", async (box) => {
  fakeAgents(box);
  const [busy, other] = [claudeSession(box).prompt("large"), claudeSession(box).prompt("tiny")];
  await box.ok(["xs", busy.hash]);
  using lock = hold(box, `.xmarks/writing-${busy.id}.lock`);
  const packing = box.write(`.xmarks/archive/.scratch/${busy.id}/pack`, "half of it");

  await box.ok(["xs", other.hash]);
  const bundle = (await box.run(["xmarks", "export", "--exact", other.hash, busy.hash])).bytes;
  box.remove(other.path);
  assertMatch((await box.run(["xg", other.hash])).stderr, /^xg: restored 1 file.*\n$/);
  await box.ok(["xd", "-y", other.hash]);
  assert(bundle.length > 0 && box.exists(packing));

  const waiting = box.spawn(["sh", "-c", `xd -y ${busy.hash} 2>>${box.write("said", "")}`]);
  await waitFor("xd to explain", () => box.read("said"));
  assertMatch(box.read("said"), new RegExp(`^xmarks: waiting for .* the kept copy of ${busy.id}\n$`));
  lock.unlockSync();
  assertEquals((await waiting.result).code, 0);
  assertEquals(filesIn(box, ".xmarks/archive"), {});
  assertEquals(Object.keys(filesIn(box, ".xmarks")).filter((path) => path.includes("writing-")), []);
});

test("of the jobs of sessions that start or end together, two do the work of all, in the same environment", async (box) => {
  const answer = JSON.stringify({ structured_output: { summary: "By ACCOUNT", detail: "It was done." } });
  box.fake("claude", `cat >/dev/null; echo '${answer}' | sed "s/ACCOUNT/$ACCOUNT/"`);
  // The launcher starts each job through nice.
  box.fake("nice", 'echo >>~/begun; "$@"; echo >>~/ended');
  const sessions = Array.from({ length: 6 }, (_, nth) => claudeSession(box).prompt(`work ${nth}`));
  const accounts = sessions.map((_, nth) => nth < 5 ? "us" : "them");
  await box.ok(["xl"]);
  const running = () => box.read("begun").length - box.read("ended").length;

  for (const event of ["SessionStart", "SessionEnd"]) {
    for (const name of ["begun", "ended"]) box.write(name, "");
    for (const session of sessions) session.prompt("more");
    // This holds up the first job of each environment.
    using lock = hold(box, `${INDEX}.lock`);
    for (const [nth, session] of sessions.entries()) {
      const env = { ACCOUNT: accounts[nth], CLAUDE_CODE_SESSION_ID: session.id, TMUX_PANE: `%${nth}` };
      await box.hook(session.payload(event, { source: "resume", reason: "other" }), { env });
      await waitFor(`the jobs after ${event}`, () => box.read("begun").length > nth && running() <= (nth < 5 ? 2 : 3));
    }
    lock.unlockSync();
    await box.settled();
  }
  const rows = await box.json(["xl"]);
  const outcomes = sessions.map(({ id }) => rows.find((row) => row.session_id === id)).map((
    { title, kept },
  ) => [title, kept]);
  assertEquals(outcomes, accounts.map((account) => [`By ${account}`, true]));
  assertEquals(Object.keys(filesIn(box, ".xmarks")).filter((path) => /job-|pending|hook.log/.test(path)), []);
});

test("a later job does not repeat a model call that was under way and then failed", async (box) => {
  box.fake("claude", "cat >/dev/null; echo >>~/calls; while [ ! -e ~/go ]; do sleep 0.05; done; exit 1");
  for (const session of [claudeSession(box).prompt("one"), claudeSession(box).prompt("two")]) {
    await box.hook(session.payload("SessionEnd", { reason: "other" }));
    await waitFor("the job to have begun", () => box.exists(copyOf(session)) && box.exists("calls"));
  }
  box.write("go", "");
  await box.settled();
  assertEquals(box.read("calls").length, 2);
});

test("xd and a rescue read only the audit logs that speak of the session", async (box) => {
  const [gone, other] = [claudeSession(box).prompt("one"), claudeSession(box).prompt("two")];
  const log = (name: string, { id }: { id: string }, command: string) =>
    box.write(`.local/share/agent-history/log/${name}.jsonl`, toLines([{ ts: new Date(), session_id: id, command }]));
  log(gone.id, gone, "make own");
  log("no-session-2027-01-01", gone, "make stray");
  const bystander = log(other.id, other, "make other");
  // A file that was written a moment ago is read twice.
  Deno.utimeSync(bystander, 1e9, 1e9);
  const commands = async () => (await box.json(["xr"])).map(({ command }) => command).sort();
  const reading = () => {
    using index = new DatabaseSync(box.path(INDEX));
    return index.prepare("SELECT reading FROM files WHERE path = ?").get(bystander)!.reading;
  };
  assertEquals(await commands(), ["make other", "make own", "make stray"]);
  const first = reading();
  await box.ok(["xd", "-y", gone.hash]);
  assertEquals(await commands(), ["make other"]);
  assert(!Object.values(filesIn(box, ".cache")).join().includes("make stray"));
  await box.ok(["xs", gone.hash]);
  assertEquals([await commands(), reading()], [["make other", "make stray"], first]);
});

test("an import that continues many sessions does not refresh the index for each", async (box) => {
  const other = otherMachine(box);
  const sessions = Array.from({ length: 12 }, () => codexSession(box).prompt("the start"));
  const pathThere = ({ path }: { path: string }) => path.replace(box.home, other.home);
  for (const session of sessions) {
    other.write(pathThere(session), bytesOf(box, session.path));
    session.prompt("the rest");
  }
  const { bytes } = await box.run(["xmarks", "export", "--exact", ...sessions.map(({ id }) => id)]);
  const { stderr } = await other.run(["xmarks", "import"], { stdin: bytes, ...DEBUG });
  assertEquals(sessions.map((session) => other.read(pathThere(session))), sessions.map(({ path }) => box.read(path)));
  assert([1, 2, 3, 4, 5].includes(timesIn(stderr, "refreshing the index")), stderr);
});

test("tail -f leaves the index alone while nothing happens, and still sees a subagent's command", async (box) => {
  const session = claudeSession(box).prompt("work").bash("make first");
  const printed = box.write("printed", "");
  const { result } = box.spawn(["sh", "-c", `xmarks tail -f ${session.hash} >>${printed}`], DEBUG);
  await waitFor("the first command", () => box.read(printed));
  await delay(1500);
  const subagent = claudeSession(box, { id: session.id, time: session.time });
  subagent.path = `${box.root}/subagent`;
  const records = parseLines(box.read(subagent.bash("make below").path)).map((record) => ({
    ...record,
    isSidechain: true,
  }));
  box.write(session.path.replace(".jsonl", "/subagents/agent-a1.jsonl"), toLines(records));
  await waitFor("the subagent's command", () => box.read(printed).includes("make below"));
  await box.ok(["xd", "-y", session.hash]);
  const { stderr } = await result;
  assertStringIncludes(stderr, "asking the index");
  assert(timesIn(stderr, "asking the index") <= 14, stderr);
});

function otherIndex(box: Sandbox, host: string, days: number) {
  const time = new Date(Date.now() - days * DAY);
  for (const name of [`index-${host}.db`, `index-${host}.db.lock`, `words-${host}.db`]) {
    Deno.utimeSync(box.write(`.cache/xmarks/${name}`, name.endsWith(".lock") ? "" : "x".repeat(1000)), time, time);
  }
}

const otherHosts = (box: Sandbox) =>
  [...new Set(Object.keys(filesIn(box, ".cache/xmarks")).flatMap((path) => /-(box[\w.]*)\.db/.exec(path)?.[1] ?? []))]
    .sort();

test("indexes that no host uses are removed, and doctor counts the others", async (box) => {
  claudeSession(box).prompt("work");
  await box.ok(["xl"]);
  for (const [host, days] of Object.entries({ box1: 0, "box2.lan": 6, box3: 8 })) otherIndex(box, host, days);
  assertMatch((await box.run(["xmarks", "doctor"])).stdout, /indexes of 3 other hosts 6 kB/);
  await keepPass(box);
  assertEquals(otherHosts(box), ["box1", "box2.lan"]);

  for (const [nth, days] of [0, 0, 0, 0.5, 2].entries()) otherIndex(box, `box${4 + nth}`, days);
  await keepPass(box);
  assertEquals(otherHosts(box), ["box1", "box4", "box5", "box6", "box7"]);
});

test("a host's first index takes the place of unused ones, also without hooks", async (box) => {
  otherIndex(box, "box1", 1);
  otherIndex(box, "box2", 30);
  await box.run(["xl"]);
  assertEquals(otherHosts(box), ["box1"]);
});

test("xs does not refresh the index after its own change", async (box) => {
  const session = claudeSession(box).prompt("work");
  const { stderr } = await box.run(["xs", session.hash], DEBUG);
  const afterLookUp = stderr.slice(stderr.indexOf("asking the index"));
  assertEquals([timesIn(afterLookUp, "refreshing the index"), box.exists(copyOf(session))], [0, true]);
});
