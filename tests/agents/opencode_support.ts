// deno-lint-ignore-file no-explicit-any
import { DatabaseSync } from "node:sqlite";
import { FIXTURES, parseLines, type Sandbox } from "../support/sandbox.ts";

export const HOME = ".local/share/opencode";
/** The main session in each version's sample. Each also has a subagent and a fork. */
export const SAMPLE_IDS = { 1: "ses_d1eb01948ffeRpiRP1zSzSzcJ2", 2: "ses_d1eb03f2bffee7Ph5ryznDZdYY" };

/** A database with the sample of these versions. */
export function sampleDatabase(box: Sandbox, versions: (1 | 2)[], name = "opencode.db") {
  box.mkdir(HOME);
  box.mkdir("shop");
  const database = new DatabaseSync(box.path(`${HOME}/${name}`));
  for (const version of versions) {
    const sql = Deno.readTextFileSync(`${FIXTURES}/opencode/version${version}.sql`);
    database.exec(`BEGIN; ${sql.replaceAll("/home/dev", box.home)} COMMIT`);
  }
  box.cleanups.push(() => database.close());
  return database;
}

export function insert(database: DatabaseSync, table: string, row: Record<string, any>) {
  const values = Object.values(row).map((value) => typeof value === "object" ? JSON.stringify(value) : value);
  database.prepare(`INSERT INTO ${table} (${Object.keys(row)}) VALUES (${values.map(() => "?")})`).run(...values);
}

/** A further session, to which `add` gives messages. Those of version 1 have their `parts` inside. */
export function newSession(database: DatabaseSync, version: 1 | 2, id: string, columns: object = {}) {
  let time = 1_790_000_000_000 + Number(database.prepare("SELECT total_changes() n").get()!.n) * 10_000;
  const times = () => ({ time_created: time, time_updated: time });
  insert(database, version === 1 ? "session" : "session_v2", { id, directory: "/work", ...times(), ...columns });
  return function add(...messages: any[]) {
    for (const { parts = [], type, ...message } of messages) {
      const common = { id: `msg_${time += 100}`, session_id: id, ...times() };
      const data = { ...message, time: { created: time } };
      if (version === 2) insert(database, "session_message", { ...common, type, seq: time, data });
      else insert(database, "message", { ...common, data });
      for (const [nth, data] of parts.entries()) {
        insert(database, "part", { ...common, id: `prt_${time}${nth}`, message_id: common.id, data });
      }
    }
  };
}

export async function steps(box: Sandbox, id: string) {
  return parseLines(await box.ok(["xmarks", "show", "--json", "--output", "--diff", id]));
}

/** Some fields of the steps of one kind that `show` prints. */
export async function shown(box: Sandbox, id: string, kind: string, ...fields: string[]) {
  return (await steps(box, id)).filter((step) => step.kind === kind)
    .map((step) => fields.map((field) => step[field]));
}

/** Asks the index itself, for what no command prints. */
export async function fromIndex(box: Sandbox, sql: string) {
  await box.run(["xr"]);
  const { name } = [...Deno.readDirSync(box.path(".cache/xmarks"))].find(({ name }) => /^index.*\.db$/.test(name))!;
  using index = new DatabaseSync(box.path(`.cache/xmarks/${name}`), { readOnly: true });
  return index.prepare(sql).all().map(Object.values);
}
