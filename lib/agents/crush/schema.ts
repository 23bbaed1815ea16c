// The tables of Crush 0.46, for the database of a restored session. Later releases bring them up to date when they start.

/** Crush takes the steps with these numbers as done. */
const MIGRATIONS = [
  0,
  20250424200609,
  20250515105448,
  20250624000000,
  20250627000000,
  20250810000000,
  20250812000000,
  20260127000000,
];

export function tables(): string {
  const times = "created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL";
  const ofSession = "session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE";
  const count = (name: string): string => `${name} INTEGER NOT NULL DEFAULT 0`;
  const index = (table: string, column: string): string =>
    `CREATE INDEX idx_${table}_${column} ON ${table} (${column})`;
  return [
    `CREATE TABLE goose_db_version (id INTEGER PRIMARY KEY AUTOINCREMENT, version_id INTEGER NOT NULL,
       is_applied INTEGER NOT NULL, tstamp TIMESTAMP DEFAULT (datetime('now')))`,
    `INSERT INTO goose_db_version (version_id, is_applied) VALUES ${MIGRATIONS.map((step) => `(${step}, 1)`)}`,
    `CREATE TABLE sessions (id TEXT PRIMARY KEY, parent_session_id TEXT, title TEXT NOT NULL,
       ${["message_count", "prompt_tokens", "completion_tokens"].map(count)}, cost REAL NOT NULL DEFAULT 0.0, ${times},
       summary_message_id TEXT, todos TEXT)`,
    `CREATE TABLE messages (id TEXT PRIMARY KEY, ${ofSession}, role TEXT NOT NULL, parts TEXT NOT NULL DEFAULT '[]',
       model TEXT, ${times}, finished_at INTEGER, provider TEXT, ${count("is_summary_message")})`,
    `CREATE TABLE files (id TEXT PRIMARY KEY, ${ofSession}, path TEXT NOT NULL, content TEXT NOT NULL,
       ${count("version")}, ${times}, UNIQUE (path, session_id, version))`,
    `CREATE TABLE read_files (${ofSession}, path TEXT NOT NULL, read_at INTEGER NOT NULL, PRIMARY KEY (path, session_id))`,
    ...["sessions", "messages", "files"].map((table) => index(table, "created_at")),
    ...["messages", "files", "read_files"].map((table) => index(table, "session_id")),
    ...["files", "read_files"].map((table) => index(table, "path")),
  ].join(";\n");
}

export function triggers(): string {
  const touch = (table: string): string =>
    `CREATE TRIGGER update_${table}_updated_at AFTER UPDATE ON ${table}
     BEGIN UPDATE ${table} SET updated_at = strftime('%s', 'now') WHERE id = new.id; END`;
  const tally = (event: string, change: string, row: string): string =>
    `CREATE TRIGGER update_session_message_count_on_${event} AFTER ${event} ON messages
     BEGIN UPDATE sessions SET message_count = message_count ${change} WHERE id = ${row}.session_id; END`;
  const all = [
    ...["sessions", "messages", "files"].map(touch),
    tally("insert", "+ 1", "new"),
    tally("delete", "- 1", "old"),
  ];
  return all.join(";\n");
}
