import type { Index } from "./database.ts";

/**
 * Raise this when the schema changes, how sessions are described, or what is masked. A reader's own changes go in its
 * `version`.
 */
const SCHEMA_VERSION: number = 18;

/** The length of a hash that collides with no other, and of a session's `stem`. */
export const HASH_LENGTH: number = 6;

/** An event's id is its file's id times this, plus its number in the file. One file's events are thus a range. */
export const IDS_PER_FILE: number = 2 ** 26;

/** A row of `usage` sums this many events of a file at most, so that a change in a huge one costs little. */
export const EVENTS_PER_PART: number = 2 ** 10;

export const EVENT_TABLES = ["prompts", "replies", "commands", "edits", "calls"] as const;
export type EventTable = typeof EVENT_TABLES[number];

/** The bits of the column `undone`: a later file of the session replaced the event, or its own file took it back. */
export const UNDONE = { byLaterFile: 1, inOwnFile: 2 } as const;

/**
 * docs/architecture.md explains each table and column. `searched` comes first, because a scan pays for every column
 * before it.
 */
function eventTable(name: EventTable, columns: string): string {
  return `
    CREATE TABLE ${name} (
      id INTEGER PRIMARY KEY, searched TEXT, duplicate INTEGER, undone INTEGER DEFAULT 0, time INTEGER, ${columns}
      exact TEXT, position INTEGER, held_until INTEGER, fingerprint INTEGER,
      text TEXT AS (coalesce(exact, searched)), sort_time INTEGER AS (coalesce(held_until, time))
    );
    CREATE UNIQUE INDEX ${name}_originals ON ${name} (fingerprint) WHERE NOT duplicate;
    CREATE INDEX ${name}_duplicates ON ${name} (fingerprint) WHERE duplicate;`;
}

const COMMAND_COLUMNS = `repeats TEXT, status TEXT, reported_for TEXT, call TEXT, actor TEXT, background INTEGER,
  exit_code INTEGER, output TEXT, commits TEXT, cwd TEXT, not_posix INTEGER, errors TEXT, has_secret INTEGER,`;

/** Removes the sum that holds an event when one of these columns changes. Describing its session makes it anew. */
function usageTrigger(table: EventTable, ...more: string[]): string {
  const columns = ["duplicate", ...more];
  const [before, after] = ["old", "new"].map((row) => columns.map((column) => `${row}.${column}`));
  return `CREATE TRIGGER ${table}_usage AFTER UPDATE OF ${columns} ON ${table} WHEN (${before}) IS NOT (${after})
    BEGIN DELETE FROM usage WHERE part = old.id / ${EVENTS_PER_PART}; END;`;
}

const PARTS_PER_FILE = IDS_PER_FILE / EVENTS_PER_PART;
const FORGET_USAGE_OF_FILE =
  `BEGIN DELETE FROM usage WHERE part BETWEEN old.id * ${PARTS_PER_FILE} AND (old.id + 1) * ${PARTS_PER_FILE} - 1; END`;

export const SCHEMA: string = `
  CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

  CREATE TABLE entries (
    id INTEGER PRIMARY KEY, parent INTEGER, source TEXT, home TEXT, entry TEXT, kept_for TEXT,
    parked INTEGER DEFAULT 0, problem TEXT
  );
  CREATE INDEX entries_by_parent ON entries (parent);
  CREATE INDEX entries_kept ON entries (kept_for) WHERE kept_for IS NOT NULL;
  CREATE INDEX entries_parked ON entries (id) WHERE parked;
  CREATE INDEX entries_with_problems ON entries (home) WHERE problem IS NOT NULL;

  -- Apart from entries, because every command reads all of it.
  CREATE TABLE watched (entry INTEGER, path TEXT, depth INTEGER, stamp INTEGER, PRIMARY KEY (entry, path)) WITHOUT ROWID;
  CREATE INDEX watched_shallow ON watched (depth, stamp) WHERE depth = 0;

  CREATE TABLE files (
    id INTEGER PRIMARY KEY, session TEXT, role TEXT, kept INTEGER, tool TEXT, home TEXT, path TEXT, born INTEGER,
    modified INTEGER, updated INTEGER, skipped INTEGER, unreadable INTEGER, facts TEXT, progress TEXT,
    trimmed INTEGER, undone_from INTEGER, reading INTEGER DEFAULT (random() >> 16)
  );
  CREATE INDEX files_sessions ON files (id, session);
  CREATE INDEX files_by_session ON files (session);
  CREATE TABLE skimmed (file INTEGER PRIMARY KEY);

  CREATE TABLE labels (file INTEGER, session TEXT, name TEXT, title TEXT, dir TEXT, PRIMARY KEY (session, file));
  CREATE TABLE aliases (file INTEGER, alias TEXT, PRIMARY KEY (file, alias)) WITHOUT ROWID;
  CREATE INDEX aliases_by_name ON aliases (alias);
  CREATE TABLE rows (session TEXT PRIMARY KEY, tool TEXT, home TEXT, line TEXT);
  CREATE INDEX rows_by_home ON rows (tool, home);
  CREATE TABLE deleted_records (fingerprint INTEGER PRIMARY KEY);

  CREATE TABLE sessions (
    key TEXT PRIMARY KEY, id TEXT, tool TEXT, stem TEXT, hash TEXT, listed INTEGER, hidden TEXT, starred INTEGER,
    headless INTEGER, updated INTEGER, home TEXT, dir TEXT, branch TEXT, unkept_since INTEGER, unreadable INTEGER,
    repository TEXT, worktree TEXT, tags TEXT, sighting TEXT, title TEXT, title_without_agent TEXT,
    searched TEXT, session TEXT, revision INTEGER
  );
  CREATE INDEX sessions_in_brief ON sessions (key, hidden, hash, starred, dir, revision, updated, headless);
  CREATE INDEX sessions_by_id ON sessions (id);
  CREATE INDEX sessions_by_stem ON sessions (stem);
  CREATE INDEX sessions_by_hash ON sessions (hash);
  CREATE INDEX sessions_by_time ON sessions (listed, updated, key, hidden, headless, starred, hash);
  CREATE INDEX sessions_by_repository ON sessions (repository, worktree) WHERE repository IS NOT NULL;
  CREATE INDEX sessions_by_place ON sessions (dir, repository, hidden, key);
  CREATE INDEX sessions_hidden ON sessions (key) WHERE hidden IS NOT NULL;
  CREATE INDEX sessions_unkept ON sessions (tool, home, unkept_since, hidden) WHERE unkept_since IS NOT NULL;
  CREATE INDEX sessions_unreadable ON sessions (hidden) WHERE unreadable;

  ${eventTable("prompts", "form TEXT, gist TEXT, has_secret INTEGER,")}
  ${eventTable("replies", "subagent INTEGER, form TEXT, has_secret INTEGER,")}
  ${eventTable("edits", "")}
  ${eventTable("calls", "input INTEGER, output INTEGER, cache_read INTEGER, cache_write INTEGER,")}
  ${eventTable("commands", COMMAND_COLUMNS)}
  CREATE INDEX commands_reported ON commands (reported_for, repeats) WHERE reported_for IS NOT NULL;
  CREATE INDEX commands_jobs ON commands (time, id, duplicate, repeats, status, background) WHERE background;

  CREATE TABLE usage (
    part INTEGER PRIMARY KEY, session TEXT, events INTEGER, subagent INTEGER, first INTEGER, last INTEGER, stretches TEXT
  );
  CREATE TABLE usage_due (session TEXT PRIMARY KEY, has_other_sources INTEGER) WITHOUT ROWID;
  CREATE INDEX usage_by_session ON usage (session, events);
  ${usageTrigger("prompts", "undone")}
  ${usageTrigger("replies")}
  ${usageTrigger("edits")}
  ${usageTrigger("calls", "input", "output", "cache_read", "cache_write")}
  ${usageTrigger("commands", "searched", "status", "commits", "errors")}
  CREATE TRIGGER file_forgotten AFTER DELETE ON files ${FORGET_USAGE_OF_FILE};
  CREATE TRIGGER file_trimmed AFTER UPDATE OF trimmed ON files ${FORGET_USAGE_OF_FILE};
  CREATE TRIGGER file_reassigned AFTER UPDATE OF session, role ON files
    WHEN (old.session, old.role) IS NOT (new.session, new.role) ${FORGET_USAGE_OF_FILE};
  PRAGMA user_version = ${SCHEMA_VERSION};
`;

export function hasOurSchema(index: Index, schema: string = "main"): boolean {
  return index.value(`PRAGMA ${schema}.user_version`) === SCHEMA_VERSION;
}

/** The first and last id that an event of this file can have. */
export function idRange(file: number): [number, number] {
  return [file * IDS_PER_FILE, (file + 1) * IDS_PER_FILE - 1];
}

export function fileOf(eventId: number): number {
  return Math.floor(eventId / IDS_PER_FILE);
}

/** A value for each table of events. */
export function forEachTable<T>(make: () => T): Record<EventTable, T> {
  return Object.fromEntries(EVENT_TABLES.map((table) => [table, make()])) as Record<EventTable, T>;
}

/** Joins the file `f` of the event `e`. */
export const FILE_OF_EVENT: string = `CROSS JOIN files f ON f.id = e.id / ${IDS_PER_FILE}`;

/** Joins the events `e` of the file `f`. */
export function eventsOfFile(table: EventTable): string {
  return `CROSS JOIN ${table} e ON e.id BETWEEN f.id * ${IDS_PER_FILE} AND (f.id + 1) * ${IDS_PER_FILE} - 1`;
}

/** The values of a JSON array that is passed as one parameter, for use after `IN`. */
export const LIST: string = "(SELECT value FROM json_each(?))";
