import { assertEquals, assertMatch } from "@std/assert";
import { DatabaseSync } from "node:sqlite";
import { fixtureJson, type Sandbox, test } from "../support/sandbox.ts";
import { HOME } from "./opencode_support.ts";
import { assertSamples, commands, found, listed, resumed } from "./support.ts";

const SAMPLE = `opencode/home/${HOME}/opencode.db`;
const ID = "ses_d298f976dffeSIFzdQXrQhKqK3";

/** The sample database, open as opencode has it. */
function openSample(box: Sandbox, path = `${HOME}/opencode.db`) {
  box.copyFixture(SAMPLE, path);
  const database = new DatabaseSync(box.path(path));
  database.exec("PRAGMA journal_mode = WAL");
  database.prepare("UPDATE session SET directory = ?").run(box.mkdir("api"));
  return database;
}

test("the opencode samples give what is expected", async (box) => {
  box.copyFixture(SAMPLE, `${HOME}/opencode.db`);
  await assertSamples(box, "opencode", fixtureJson("opencode/expected.json").sessions);
  assertEquals(await listed(box, "hash", "headless"), [["IGZoUD", true], ["QhKqK3", false]]);
  assertEquals(await found(box, "-E", "Count the source|executed by the user"), []);
});

test("opencode's writes show at once, and an open transaction holds up nobody", async (box) => {
  const database = openSample(box);
  const prompts = async () => (await listed(box, "prompts")).flat();
  assertEquals(await prompts(), [1, 3]);
  database.exec(`BEGIN IMMEDIATE;
    INSERT INTO message VALUES ('msg_z', '${ID}', 1798895000000, 1, '{"role":"user","time":{"created":1798895000000}}');
    INSERT INTO part VALUES ('prt_z', 'msg_z', '${ID}', 1, 1, '{"type":"text","text":"\\"one more\\""}')`);
  assertEquals(await prompts(), [1, 3]);
  database.exec("COMMIT");
  assertEquals(await found(box, '"one more"'), [ID]);
  database.exec(`UPDATE part SET data = json_set(data, '$.state.metadata.exit', 42) WHERE data LIKE '%wc -l%'`);
  assertEquals((await commands(box, "xr", "by", "exit_code")).find(([by]) => by === "subagent"), ["subagent", 42]);
  database.exec(`UPDATE session SET revert = '{"messageID":"msg_2d6707ee3001oiiMueN1vt6iLL"}' WHERE id = '${ID}'`);
  assertEquals(await prompts(), [1, 1]);
  database.exec(`DELETE FROM session WHERE id = '${ID}'`);
  assertEquals(await prompts(), [1]);
  database.close();
});

test("reading leaves opencode's folder as it was, whatever its name", async (box) => {
  const home = "odd #?%41 é/opencode";
  box.env.XDG_DATA_HOME = box.path("odd #?%41 é");
  openSample(box, `${home}/opencode.db`).close();
  const before = Deno.readFileSync(box.path(`${home}/opencode.db`));
  assertEquals((await listed(box)).length, 2);
  assertEquals(Array.from(Deno.readDirSync(box.path(home)), ({ name }) => name), ["opencode.db"]);
  assertEquals(Deno.readFileSync(box.path(`${home}/opencode.db`)), before);
});

test("a damaged opencode database is named, and hides nothing else", async (box) => {
  box.copyFixture(SAMPLE, `${HOME}/opencode-stable.db`);
  box.write(`${HOME}/opencode.db`, "not a database ".repeat(100));
  const { code, stdout, stderr } = await box.run(["xl"]);
  assertEquals(code, 0);
  assertMatch(stdout, /QhKqK3/);
  assertMatch(stderr, /cannot read .*opencode\.db: file is not a database/);
});

test("a starred opencode session resumes from its own database", async (box) => {
  openSample(box, `${HOME}/opencode-stable.db`).close();
  await box.ok(["xs", "QhKqK3", "why"]);
  assertEquals(await listed(box, "note"), [[null], ["why"]]);
  assertEquals(await resumed(box, "opencode", "OPENCODE_DB", "QhKqK3"), [
    box.path("api"),
    box.path(`${HOME}/opencode-stable.db`),
    `--session ${ID}`,
  ]);
});

test("an opencode session that loses messages keeps its earlier copy, and an unknown format is noticed", async (box) => {
  using database = openSample(box);
  await box.ok(["xs", "QhKqK3"]);
  database.exec(`UPDATE part SET data = replace(data, '"type":"', '"type":"v9') WHERE data LIKE '%"type":"text"%';
    DELETE FROM part WHERE data NOT LIKE '%"type":"v9%'; UPDATE session SET time_updated = time_updated + 1000`);
  assertMatch((await box.run(["xmarks", "doctor"])).stdout, /QhKqK3 has content, but no conversation/);
  await box.ok(["xmarks-summarize", "keep"]);
  assertMatch(await box.ok(["ls", ".xmarks/archive"]), /QhKqK3\.kept\.superseded/);
});
