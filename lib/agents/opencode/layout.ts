// Where opencode keeps its sessions, and the names that stand for them.
import { dirname } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import type { HomeRules, Launch } from "../agent.ts";
import { databaseOf } from "../shared/database_path.ts";
import { activeHome } from "../shared/homes.ts";
import type { Entry } from "../source.ts";

export const HOMES: HomeRules = {
  usual: "~/.local/share/opencode",
  variables: [{ name: "XDG_DATA_HOME", below: "opencode" }],
};
export const DATABASE: string = "opencode.db";

/** Releases before 1.2 had no database. Their transcript is the session's own JSON file. */
export function isInFiles(transcript: string): boolean {
  return transcript.endsWith(".json");
}

/** Builds from other release channels put the channel in the name. */
export function isDatabaseName(name: string): boolean {
  return /^opencode(?:-[\w.-]+)?\.db$/.test(name) || isStrayName(name);
}

/** The names that sync services and file managers give to a copy of a database. */
export function isStrayName(name: string): boolean {
  return /^opencode[^/]*(?:conflict[^/]*| copy| \d+| \(\d+\))\.db$/i.test(name);
}

/** The database in which opencode is to open the session: its own, or the usual one if it has none. */
export function databaseFor({ home, transcript }: Session): string {
  return transcript && !isInFiles(transcript) ? databaseOf(transcript) : `${home}/${DATABASE}`;
}

/** The variables that lead opencode to a database. */
export function storeEnv(home: string, database: string): Launch["env"] {
  return {
    ...home !== activeHome(HOMES) && { XDG_DATA_HOME: dirname(home) },
    OPENCODE_DB: database === `${home}/${DATABASE}` ? null : database,
  };
}

/** SQLite writes to its write-ahead log first, and to the database's own file only much later. */
export function databaseEntry(path: string): Entry {
  return { path, kind: "folder", companions: [`${path}-wal`] };
}

/** The folders that gain a name when a project gets its first session, in the newer layout and in the older. */
export function projectLists(home: string): [string, string] {
  return [`${home}/storage/session`, `${home}/project`];
}
