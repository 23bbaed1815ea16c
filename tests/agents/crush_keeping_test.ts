import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { bytesOf, otherMachine } from "../support/archive.ts";
import { type Sandbox, test } from "../support/sandbox.ts";
import { sync, wayInto } from "../support/sync.ts";
import { addMessages, DATABASE, HOME, MAIN, query, runSql, sampleProject, text } from "./crush_support.ts";
import { found, listed, shown } from "./support.ts";

const OTHER = "6750b51b-c72f-4146-9c14-fe23a91a068b";

/** Resumes a session with a stand-in for Crush. Gives the database that Crush would open. */
async function resumedIn(box: Sandbox, id: string, ...flags: string[]) {
  box.fake("crush", 'echo "${4-$PWD/.crush}/crush.db"');
  const { code, stdout, stderr } = await box.run(["xg", id, ...flags]);
  assertEquals(code, 0, stderr);
  return stdout.trim();
}

async function say(box: Sandbox, id: string, words: string) {
  const database = await resumedIn(box, id);
  addMessages(box, database, id, [["user", text(words)]]);
  return database;
}

async function twoMachines(box: Sandbox) {
  sampleProject(box);
  const there = otherMachine(box);
  there.mkdir("shop");
  await sync(box, "there", "--via", wayInto(there));
  return there;
}

const promptsOf = async (box: Sandbox, id: string) => (await shown(box, id)).map((step) => step.split(" | ")[1]);
const messagesIn = (box: Sandbox, path: string) =>
  query(box, path, `SELECT id, role, json(parts) FROM messages WHERE session_id = '${MAIN}' ORDER BY rowid`)
    .map(([id, role, parts]) => [id, role, JSON.parse(parts as string)]);

test("a project on a disk that is not mounted loses nothing, here or on another machine", async (box) => {
  const there = await twoMachines(box);
  await box.ok(["xs", MAIN]);
  const before = await listed(box, "hash", "starred");
  await box.ok(["mv", "shop", "unmounted"]);
  assertEquals(await found(box, "--in", "output", "boom"), [MAIN]);
  assertStringIncludes((await box.run(["xg", MAIN])).stderr, "is gone");
  assert(!box.exists("shop"), "nothing is written to the mount point");
  await box.run(["xmarks", "sync"]);
  await box.ok(["mv", "unmounted", "shop"]);
  await box.run(["xmarks", "sync"]);
  assertEquals(await listed(box, "hash", "starred"), before);
  assertEquals(await listed(there, "hash"), await listed(box, "hash"));
});

test("a starred session outlasts its project, and comes back whole in a database like Crush's own", async (box) => {
  sampleProject(box);
  const shape = () =>
    query(
      box,
      DATABASE,
      `SELECT m.name, c.name, c.type, c."notnull", c.dflt_value, c.pk FROM sqlite_master m
       LEFT JOIN pragma_table_info(m.name) c UNION SELECT version_id, 0, 0, 0, 0, 0 FROM goose_db_version ORDER BY 1, 2`,
    );
  const before = [shape(), messagesIn(box, DATABASE), await shown(box, MAIN)];
  await box.ok(["xs", MAIN]);
  await box.ok(["rm", "-r", "shop", HOME]);
  box.mkdir("shop");
  assertEquals(await resumedIn(box, MAIN), box.path(DATABASE));
  assertEquals([shape(), messagesIn(box, DATABASE), await shown(box, MAIN)], before);
  assertEquals(await listed(box, "transcript"), [[`${box.path(DATABASE)}#${MAIN}`]]);
});

test("a restore leaves the project's database alone", async (box) => {
  sampleProject(box);
  await box.ok(["xs", OTHER]);
  runSql(box, DATABASE, `DELETE FROM sessions WHERE id = '${OTHER}'`);
  const before = bytesOf(box, DATABASE);
  assertStringIncludes(await say(box, OTHER, "go on"), `${HOME}/xmarks/`);
  assertEquals(await promptsOf(box, OTHER), ["remove it", "go on"]);
  assertEquals(bytesOf(box, DATABASE), before);
});

test("--dir finds the sessions of a renamed project, and takes one along to another", async (box) => {
  sampleProject(box);
  await box.ok(["xs", OTHER]);
  addMessages(box, DATABASE, OTHER, [["user", text("after the star")]]);
  await box.ok(["mv", "shop", "store"]);
  assertEquals(await resumedIn(box, OTHER, "--dir", "store"), box.path("store/.crush/crush.db"));
  assertEquals((await listed(box, "hash")).length, 4);
  assertEquals(await resumedIn(box, OTHER, "--dir", box.mkdir("fork")), box.path("fork/.crush/crush.db"));
  assertEquals(await say(box, OTHER, "in the fork"), box.path("fork/.crush/crush.db"));
  assertEquals(await promptsOf(box, OTHER), ["remove it", "after the star", "in the fork"]);
});

test("a session goes back and forth between machines, is listed once, and resumes from its newest copy", async (box) => {
  const there = await twoMachines(box);
  const before = bytesOf(box, DATABASE);
  const said = ["remove it"];
  for (const [nth, machine] of [there, box, there, box].entries()) {
    said.push(`turn ${nth}`);
    const database = await say(machine, OTHER, said.at(-1)!);
    assertEquals(
      query(box, database, `SELECT 1 FROM messages WHERE session_id = '${OTHER}' AND role = 'user'`).length,
      said.length,
    );
    await sync(box);
  }
  for (const machine of [box, there]) {
    assertEquals(await promptsOf(machine, OTHER), said);
    assertEquals(await found(machine, "remove it"), [OTHER]);
  }
  assertEquals(bytesOf(box, DATABASE), before);
  assertEquals(Array.from(Deno.readDirSync(box.path(`${HOME}/xmarks`))).filter((each) => each.isDirectory).length, 1);

  // Crush itself still offers the project's copy.
  addMessages(box, DATABASE, OTHER, [["user", text("in the stale copy")]]);
  for (const words of ["in the stale copy", "turn 3"]) assertEquals(await found(box, words), [OTHER]);
});

test("a session that went on in two places becomes two, which both resume", async (box) => {
  const there = await twoMachines(box);
  await say(box, MAIN, "said here");
  await say(there, MAIN, "said there");
  await sync(box);
  for (const machine of [box, there]) {
    const ids = [await found(machine, "said here"), await found(machine, "said there")].flat();
    assertEquals(new Set(ids).size, 2);
    for (const [nth, id] of ids.entries()) {
      const sql = `SELECT parts FROM messages WHERE session_id = '${id}' AND role = 'user' ORDER BY rowid`;
      const prompts = query(machine, await resumedIn(machine, id), sql).flat();
      assertEquals(prompts.length, 13);
      assertStringIncludes(String(prompts.at(-1)), ["said here", "said there"][nth]);
    }
  }
});

test("a masked export hides a secret in an attached file and in signed reasoning", async (box) => {
  sampleProject(box);
  const secret = "sk-ant-api03-Zk3jH8qLm2Xv9PbT7wYc4RnA6sDe1UfG0oIiKlMnBvCx";
  const reasoning = { type: "reasoning", data: { thinking: `It is ${secret}`, signature: "signed" } };
  addMessages(box, DATABASE, MAIN, [["assistant", reasoning, text("Seen.")]]);
  const there = otherMachine(box);
  await there.run(["xmarks", "import"], { stdin: (await box.run(["xmarks", "export", MAIN])).bytes });
  const parts = messagesIn(there, await resumedIn(there, MAIN, "--dir", there.mkdir("shop"))).flatMap((row) => row[2]);
  assertEquals(atob(parts.find(({ type }) => type === "binary").data.Data), "API_KEY=[redacted]\n");
  assertEquals(parts.at(-1), text("Seen."));
  assert(!/signed|sk-ant/.test(JSON.stringify(parts)));
});

test("a session of Crush's first releases is read and restored", async (box) => {
  sampleProject(box);
  const dropped = ["messages DROP is_summary_message", "messages DROP provider", "sessions DROP todos"];
  runSql(box, DATABASE, dropped.map((change) => `ALTER TABLE ${change}`).join(";"));
  assertEquals(await found(box, "--in", "replies", "Summary of the talk"), []);
  const before = messagesIn(box, DATABASE);
  await box.ok(["xs", MAIN]);
  box.remove("shop/.crush");
  assertEquals(messagesIn(box, await resumedIn(box, MAIN)), before);
});
