import type { Index } from "./database.ts";

/** Raise this when the schema changes or a reader gives other events: every index is then rebuilt. */
const INDEX_VERSION: number = 7;

/** The length of a hash that collides with no other, and of a session's `stem`. */
export const HASH_LENGTH: number = 6;

/** An event's id is its file's id times this, plus its number in the file. One file's events are thus a range. */
export const IDS_PER_FILE: number = 2 ** 26;

export const EVENT_TABLES = ["prompts", "replies", "commands", "edits"] as const;
export type EventTable = typeof EVENT_TABLES[number];

/**
 * `copied` marks a record that another file had first, `abandoned` one that a rewind dropped or that a log repeats.
 * Writers insert rows as originals, and the unique index leaves out those whose key is taken. Then they insert all again
 * as copies, which only those get in, since the others' ids are taken by then.
 * `searched` is the text itself where SQLite's ASCII-only LIKE will do. Otherwise it is folded, and `exact` is set.
 * It comes first, because a scan pays for every column before it.
 */
function eventTable(name: EventTable, columns: string): string {
  return `
    CREATE TABLE ${name} (
      id INTEGER PRIMARY KEY, searched TEXT, copied INTEGER, abandoned INTEGER DEFAULT 0, time INTEGER, ${columns}
      exact TEXT, position INTEGER, key INTEGER,
      text TEXT AS (coalesce(exact, searched))
    );
    CREATE UNIQUE INDEX ${name}_originals ON ${name} (key) WHERE NOT copied;
    CREATE INDEX ${name}_copies ON ${name} (key) WHERE copied;`;
}

export const SCHEMA: string = `
  CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

  -- Narrow, because every command reads all of it.
  CREATE TABLE watched (id INTEGER PRIMARY KEY, depth INTEGER, stamp INTEGER, path TEXT, owner INTEGER);
  CREATE INDEX watched_shallow ON watched (depth, stamp, path, owner) WHERE depth <= 0;
  CREATE INDEX watched_companions ON watched (owner) WHERE owner IS NOT NULL;

  CREATE TABLE entries (id INTEGER PRIMARY KEY, parent INTEGER, source TEXT, home TEXT, entry TEXT, kept_for TEXT);
  CREATE INDEX entries_by_parent ON entries (parent);
  CREATE INDEX entries_kept ON entries (kept_for) WHERE kept_for IS NOT NULL;

  CREATE TABLE files (
    id INTEGER PRIMARY KEY, session TEXT, role TEXT, kept INTEGER, tool TEXT, home TEXT, path TEXT, born INTEGER,
    skipped INTEGER, prompts INTEGER, updated INTEGER, abandoned_from INTEGER, facts TEXT, progress TEXT
  );
  CREATE INDEX files_sessions ON files (id, session);
  CREATE INDEX files_by_session ON files (session);

  CREATE TABLE labels (file INTEGER, session TEXT, name TEXT, title TEXT, dir TEXT, PRIMARY KEY (session, file));

  CREATE TABLE marks (session TEXT PRIMARY KEY, tool TEXT, home TEXT, row TEXT);
  CREATE INDEX marks_by_home ON marks (tool, home);

  CREATE TABLE sessions (
    id TEXT PRIMARY KEY, stem TEXT, hash TEXT, listed INTEGER, starred INTEGER, headless INTEGER, updated INTEGER,
    tool TEXT, home TEXT, dir TEXT, branch TEXT, caption TEXT, plain_caption TEXT, labels TEXT, info TEXT
  );
  CREATE INDEX sessions_labels ON sessions (id, hash, starred, tool, dir);
  CREATE INDEX sessions_captions ON sessions (updated, id, hash, caption, plain_caption) WHERE listed = 1;
  CREATE INDEX sessions_by_stem ON sessions (stem);
  CREATE INDEX sessions_by_time ON sessions (listed, updated, id, headless, starred);

  ${eventTable("prompts", "")}
  CREATE INDEX prompts_hidden ON prompts (id) WHERE copied OR abandoned;
  ${eventTable("replies", "subagent INTEGER,")}
  ${eventTable("edits", "")}
  ${
  eventTable(
    "commands",
    `status TEXT, session TEXT, tool TEXT, call TEXT, actor TEXT, background INTEGER, exit_code INTEGER,
     output TEXT, commits TEXT, cwd TEXT,`,
  )
}
  CREATE INDEX commands_logged ON commands (session, abandoned) WHERE session IS NOT NULL;
  CREATE INDEX commands_jobs ON commands (time) WHERE background;
  PRAGMA user_version = ${INDEX_VERSION};
`;

export function hasOurSchema(index: Index, schema: string = "main"): boolean {
  return index.value(`PRAGMA ${schema}.user_version`) === INDEX_VERSION;
}

/** The first and last id that an event of this file can have. */
export function idRange(file: number): [number, number] {
  return [file * IDS_PER_FILE, (file + 1) * IDS_PER_FILE - 1];
}

export function fileOf(eventId: number): number {
  return Math.floor(eventId / IDS_PER_FILE);
}
