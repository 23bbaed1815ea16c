// Makes a data folder whose database holds one session.
import type { DatabaseSync, SQLInputValue } from "node:sqlite";
import { messageOf } from "../../core/errors.ts";
import { removePath, statOf, writeAtomic } from "../../core/files.ts";
import { asArray, asObject, type JsonObject } from "../../core/json.ts";
import { dirname } from "../../core/paths.ts";
import { tables, triggers } from "./schema.ts";

/** The database appears whole or not at all. */
export async function createDatabase(path: string, session: JsonObject): Promise<void> {
  const sqlite = await import("node:sqlite");
  const [folder, temporary] = [dirname(path), `${dirname(path)}/xmarks-new.db`];
  // Crush keeps its folder out of git in the same way.
  if (!statOf(`${folder}/.gitignore`)) writeAtomic(`${folder}/.gitignore`, "*\n");
  // Without this file, Crush would first offer to initialize the project.
  writeAtomic(`${folder}/init`, "");
  writeAtomic(temporary, "");
  try {
    const database = new sqlite.DatabaseSync(temporary);
    try {
      database.exec(`PRAGMA journal_mode = MEMORY; BEGIN; ${tables()}`);
      insertSession(database, session, null);
      // The triggers would have changed the session's time and count.
      database.exec(`${triggers()}; COMMIT`);
    } finally {
      database.close();
    }
    if (statOf(path)) throw new Error("Crush has just made a database there; try again");
    Deno.renameSync(temporary, path);
  } catch (error) {
    removePath(temporary);
    // As an SQLite error it would be taken for damage to our own index.
    throw new Error(messageOf(error));
  }
}

function insertSession(database: DatabaseSync, session: JsonObject, parent: unknown): void {
  const [info, messages] = [asObject(session.info), asArray(session.messages).map(asObject)];
  insert(database, "sessions", [{ ...info, parent_session_id: parent, message_count: messages.length }]);
  insert(database, "messages", messages.map((message) => ({ ...message, session_id: info.id })));
  for (const child of asArray(session.subagents)) insertSession(database, asObject(child), info.id);
}

/** Columns that only later releases have are left out. */
function insert(database: DatabaseSync, table: string, rows: JsonObject[]): void {
  const columns = database.prepare(`PRAGMA table_info(${table})`).all().map(({ name }) => String(name));
  // With `OR REPLACE`, a column that earlier releases lack gets its default.
  const statement = database.prepare(`INSERT OR REPLACE INTO ${table} VALUES (${columns.map(() => "?")})`);
  const stored = (value: unknown = null): SQLInputValue =>
    value !== null && typeof value === "object" ? JSON.stringify(value) : value as SQLInputValue;
  for (const row of rows) statement.run(...columns.map((column) => stored(row[column])));
}
