// Crush has no import, and a database that exists is never opened for writing. So a restored session gets a new one: the
// project's if that has none, or else one in `xmarks/` of the home. `restored.json` there lists these as projects, and
// under `replaced` the copies that they stand in for.
import { UserError } from "../../core/errors.ts";
import { namesIn, removePath, statOf, writeAtomic } from "../../core/files.ts";
import { asArray, asObject, type JsonObject, parseObject } from "../../core/json.ts";
import { dirname, isWithin } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import { withDatabase } from "../shared/database.ts";
import { databaseOf, transcriptName } from "../shared/database_path.ts";
import { createDatabase } from "./create.ts";
import { withEncodedTexts } from "./dump.ts";
import {
  defaultDatabases,
  isCutShort,
  type Project,
  projectList,
  projectsIn,
  restoredList,
  usualDatabase,
} from "./layout.ts";
import { databasesIn, readList, type Replaced, replacedIn } from "./listing.ts";

/** Gives the session's new transcript. */
export async function restore({ id, home, dir, transcript }: Session, dump: string): Promise<string> {
  const session = parseObject(dump);
  if (!session || asObject(session.info).id !== id) throw new UserError("the copy does not hold this session");
  if (!dir || !statOf(dir)?.isDirectory) throw new UserError("its directory is gone");
  const [listed, restored] = [readList(projectList(home)), readList(restoredList(home))];
  const old = transcript && databaseOf(transcript);

  // A project that was renamed has the session already.
  const lastKept = asObject(asArray(session.messages).at(-1)).id;
  const isThere = !old && (await messageIds(usualDatabase(dir), id)).includes(lastKept);
  const database = isThere ? usualDatabase(dir) : placeFor(home, dir, [listed, restored]);
  if (!isThere) await createDatabase(database, withEncodedTexts(session));

  const dropped = old && await isOnlyForOne(home, old) ? old : undefined;
  const isErased = (path: string): boolean => isWithin(path, ownFolder(home)) && !statOf(path);
  const replaced: Replaced[] = replacedIn(restored)
    .filter((copy) => copy.id !== id || !([database, old].includes(copy.database) || isErased(copy.database)))
    .map((copy) => copy.id === id ? { ...copy, by: database } : copy);
  if (old) {
    replaced.push({ database: old, id, lastMessage: String((await messageIds(old, id)).at(-1)), by: database });
  }
  // Resuming with `--data-dir` makes Crush forget the folder that it has listed for this directory.
  const displaced = projectsIn(listed).filter((project) => project.dir === dir);
  const projects = [...projectsIn(restored), ...displaced, { dir, database }];
  saveList(home, projects.filter((project) => project.database !== dropped), replaced);
  if (dropped) removePath(dirname(dropped));
  return transcriptName(database, id);
}

/** The transcript that stands for the session now, which is another one if a restore has just replaced it. */
export async function currentTranscript({ id, home, transcript }: Session): Promise<string> {
  const database = databaseOf(transcript!);
  const copy = replacedIn(readList(restoredList(home))).find((each) => each.id === id && each.database === database);
  if (!copy || !statOf(copy.by)) return transcript!;
  const last = (await messageIds(database, id)).at(-1) ?? copy.lastMessage;
  return last === copy.lastMessage ? transcriptName(copy.by, id) : transcript!;
}

/** In the order of writing. None if there is no such database. */
async function messageIds(database: string, id: string): Promise<unknown[]> {
  if (!statOf(database)?.size) return [];
  const sql = "SELECT m.id FROM sessions s JOIN messages m ON session_id = s.id WHERE s.id = ? ORDER BY m.rowid";
  return await withDatabase(database, (snapshot) => snapshot.query(sql, id).map((row) => row.id));
}

function ownFolder(home: string): string {
  return dirname(restoredList(home));
}

/** A new database in the project must not hide one that Crush would use there, such as that of a parent directory. */
function placeFor(home: string, dir: string, lists: JsonObject[]): string {
  const isServed = databasesIn(lists).entries().some(([database, dirs]) =>
    !isWithin(database, ownFolder(home)) && dirs.some((each) => isWithin(dir, each)) && statOf(database)
  );
  const isTaken = namesIn(dirname(usualDatabase(dir))).some((name) => name.startsWith("crush.db"));
  const mayBeMissed = defaultDatabases(dir).some(isCutShort);
  return isServed || isTaken || mayBeMissed ? `${ownFolder(home)}/${crypto.randomUUID()}/crush.db` : usualDatabase(dir);
}

/** True for a database of an earlier restore that is closed, and in which the user began no other session. */
async function isOnlyForOne(home: string, database: string): Promise<boolean> {
  if (dirname(dirname(database)) !== ownFolder(home) || statOf(`${database}-wal`)) return false;
  const sql = "SELECT 1 FROM sessions WHERE parent_session_id IS NULL";
  return await withDatabase(database, (snapshot) => snapshot.query(sql).length === 1);
}

function saveList(home: string, all: Project[], replaced: Replaced[]): void {
  const distinct = new Map(
    all.map(({ dir, database }) => [`${dir} ${database}`, { path: dir, data_dir: dirname(database) }]),
  );
  writeAtomic(restoredList(home), JSON.stringify({ projects: [...distinct.values()], replaced }, null, 2));
}
