import { DatabaseSync } from "node:sqlite";
import type { Sandbox } from "../support/sandbox.ts";

export const HOME = ".local/share/crush";
export const DATABASE = "shop/.crush/crush.db";
/** The sample's long interactive session. */
export const MAIN = "18521479-ccd2-40ec-9243-f934f169d21d";

export function runSql(box: Sandbox, path: string, sql: string) {
  const database = new DatabaseSync(box.path(path));
  database.exec(`PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; ${sql}`);
  database.close();
}

export function query(box: Sandbox, path: string, sql: string) {
  const database = new DatabaseSync(box.path(path), { readOnly: true });
  const rows = database.prepare(sql).all().map((row) => Object.values(row));
  database.close();
  return rows;
}

/** Makes the project `shop` from a copy of the sample home. */
export function unpackProject(box: Sandbox, home: string) {
  const local = (name: string) => box.read(`${home}/${name}`).replaceAll("/home/dev", box.home);
  box.write(`${home}/projects.json`, local("projects.json"));
  box.write("shop/.crush/logs/crush.log", local("crush.log"));
  box.mkdir("shop/src");
  runSql(box, DATABASE, local("crush.sql"));
}

export function sampleProject(box: Sandbox) {
  box.copyFixture("crush/home", HOME);
  unpackProject(box, HOME);
}

type Row = [role: string, ...parts: object[]];

export const text = (words: string, more = {}) => ({ type: "text", data: { text: words, ...more } });

/** A call and its result, which is an error if there is no `metadata`. Every call has the same id. */
export function tool(name: string, input: object, content: string, metadata?: object): Row[] {
  const result = { tool_call_id: "c", name, content, metadata: JSON.stringify(metadata) ?? "", is_error: !metadata };
  return [
    ["assistant", { type: "tool_call", data: { id: "c", name, input: JSON.stringify(input), finished: true } }],
    ["tool", { type: "tool_result", data: result }],
  ];
}

/** Writes on in a session as Crush would, a second after its last message. The session need not exist. */
export function addMessages(box: Sandbox, path: string, id: string, rows: Row[]) {
  const time = `(SELECT coalesce(max(created_at) + 1, 1785100000) FROM messages WHERE session_id = '${id}')`;
  const inserts = rows.map(([role, ...parts]) =>
    `INSERT INTO messages (id, session_id, role, parts, model, created_at, updated_at)
     VALUES ('${crypto.randomUUID()}', '${id}', '${role}', '${
      JSON.stringify(parts).replaceAll("'", "''")
    }', 'm', ${time}, ${time})`
  );
  const session =
    `INSERT OR IGNORE INTO sessions (id, title, created_at, updated_at) VALUES ('${id}', 'New Session', ${time}, 0)`;
  runSql(box, path, [session, ...inserts].join(";"));
}
