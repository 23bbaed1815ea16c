import type { Facts } from "../../agents/events.ts";
import { findAgent } from "../../agents/registry.ts";
import { factsBefore } from "../../agents/shared/agenda.ts";
import { usualHome } from "../../agents/shared/homes.ts";
import { asArray, asInteger, asText } from "../../core/json.ts";
import { basename, comparablePath } from "../../core/paths.ts";
import { remoteName } from "../../core/repository.ts";
import { maskSecrets } from "../../core/secrets/mask.ts";
import { nameOfKey, notesOf, type Session, sessionKey, titleOf } from "../../core/session.ts";
import { parseDate } from "../../core/time.ts";
import { IN_PROGRESS, promptSummary, type SessionRow, tagsOf } from "../../marks/rows.ts";
import { type Index, storable } from "../db/database.ts";
import { EVENT_TABLES, idRange, LIST, UNDONE } from "../db/schema.ts";
import type { Changes } from "./changes.ts";
import { storedForms } from "./event_rows.ts";
import { assignHashes, stemOf } from "./hashes.ts";
import { ownPrompts } from "./own_prompts.ts";
import { RemovalWatch } from "./removals.ts";
import { hideRepeatedReports } from "./reported_commands.ts";
import type { Followed } from "./roots.ts";

/** What the other tables hold of a session. `name`, `title` and `dir` come from labels. */
type Known =
  & Record<"stem" | "hash" | "sighting" | "line" | "name" | "title" | "dir", string | null>
  & Record<"kept" | "reported" | "parked", number>;

interface MainFile {
  id: number;
  kept: number;
  tool: string;
  home: string;
  path: string;
  modified: number | null;
  unreadable: number;
  updated: number;
  undone_from: number | null;
  facts: Facts;
}

const MANY_EVENTS = 2000;

/** The aliases of the session `?1` that may have a label. A huge file has more aliases than there are labels. */
const LABELLED_ALIASES = `
  SELECT alias FROM files f CROSS JOIN aliases a ON a.file = f.id
  WHERE f.session = ?1 AND f.progress ->> 'events' <= ${MANY_EVENTS}
  UNION ALL SELECT alias FROM files f CROSS JOIN labels l CROSS JOIN aliases a ON a.file = f.id AND a.alias = l.session
  WHERE f.session = ?1 AND f.progress ->> 'events' > ${MANY_EVENTS}`;

/** Makes the row in `sessions` anew, and notes that its `usage` is due, for every session that a refresh touched. */
export async function describeSessions(index: Index, changes: Changes, roots: Followed[]): Promise<void> {
  const stems = new Set<string>();
  const removals = new RemovalWatch(index, roots);
  for (const key of withAliased(index, changes.sessions)) {
    const known = index.get<Known>(
      `SELECT s.stem, s.hash, s.sighting, r.line, l.*, EXISTS (SELECT 1 FROM entries WHERE kept_for = ?1) kept,
         EXISTS (SELECT 1 FROM commands WHERE reported_for = ?1) reported,
         EXISTS (SELECT 1 FROM files f CROSS JOIN entries e ON e.id = f.id WHERE f.session = ?1 AND e.parked) parked
       FROM (SELECT max(name) name, max(title) title, max(dir) dir
         FROM (SELECT ?1 alias UNION ALL ${LABELLED_ALIASES}) CROSS JOIN labels ON session = alias) l
       LEFT JOIN sessions s ON s.key = ?1 LEFT JOIN rows r ON r.session = ?1`,
      key,
    )!;
    const session = changes.deleted.has(nameOfKey(key)) ? undefined : describe(index, key, known);
    const stem = session && stemOf(session);
    if (stem !== (known.stem ?? undefined)) {
      for (const changed of [stem, known.stem]) if (changed) stems.add(changed);
    }
    if (!session) {
      if (index.run("DELETE FROM sessions WHERE key = ?", key) > 0) removals.forget(key);
      for (const table of ["usage", "usage_due"]) index.run(`DELETE FROM ${table} WHERE session = ?`, key);
      continue;
    }
    // Only these sessions leave anything that must be hidden once the user deletes their transcript.
    const isStored = known.line !== null || known.kept || known.reported;
    const sighting = isStored && session.transcript ? removals.sawTranscript(session, known.sighting) : null;
    if (isStored && !session.transcript) session.removedAt ??= removals.removalOf(session);
    storeSession(index, session, { ...known, stem: stem!, sighting });
    if (known.reported) hideRepeatedReports(index, key);
    const hasOtherSources = Boolean(known.reported) || !session.transcript;
    index.run("INSERT OR REPLACE INTO usage_due VALUES (?, ?)", key, Number(hasOtherSources));
  }
  for (const stem of stems) assignHashes(index, stem);
  await removals.save();
}

/**
 * The keys, with those of the sessions of which they are aliases. The latest comes last, so that the rows which a list
 * shows lie together in the file.
 */
function withAliased(index: Index, keys: Set<string>): string[] {
  return index.column(
    `WITH changed AS ${LIST} SELECT value FROM (SELECT value FROM changed UNION
       SELECT session FROM aliases CROSS JOIN files ON id = file WHERE alias IN changed AND session IS NOT NULL)
     ORDER BY (SELECT max(updated) FROM files WHERE session = value)`,
    JSON.stringify([...keys]),
  );
}

function storeSession(index: Index, session: Session, { stem, hash, sighting, line, parked }: Known): void {
  const { id, tool, home, dir, branch, starred, headless, updated = 0, kept, unreadable, idleSince = null } = session;
  const { repository = null, worktree, tags } = session;
  const isListed = line !== null || Boolean(session.prompts);
  const [title, withoutAgent] = [true, false].map((withAgent) => storable(titleOf(session, withAgent) ?? ""));
  index.run(
    `INSERT OR REPLACE INTO sessions VALUES (${"?, ".repeat(23)}random() >> 16)`,
    ...[sessionKey(session), id, tool, stem, hash ?? stem, Number(isListed)],
    ...[parked ? "parked" : session.removedAt ? "removed" : null, Number(starred), Number(headless), updated, home],
    ...[dir ? comparablePath(dir) : null, branch ?? null, isListed && !kept && !headless ? idleSince : null],
    ...[unreadable ? 1 : 0, repository, worktree ?? dir ?? null, tags ? JSON.stringify(tags) : null],
    ...[sighting, title, withoutAgent === title ? null : withoutAgent],
    ...[storedForms(notesOf(session).join("\n"))[0], JSON.stringify(session)],
  );
}

function describe(index: Index, key: string, known: Known): Session | undefined {
  const { tool, id } = nameOfKey(key);
  const row: SessionRow | null = JSON.parse(known.line ?? "null");
  const files = index.all<Omit<MainFile, "facts"> & { facts: string }>(
    `SELECT id, kept, tool, home, path, modified, updated, unreadable, undone_from, facts FROM files
     WHERE session = ? AND role = 'main'`,
    key,
  ).map((file): MainFile => ({ ...file, facts: JSON.parse(file.facts) }));
  applyRewinds(index, files);
  // Of equally new copies, the one in the account that a hook saw counts.
  const preferred = (file: MainFile): number => file.home === row?.home ? 2 : file.home.endsWith(file.tool) ? 1 : 0;
  const isStray = (file: MainFile): number => file.facts.stray ? 1 : 0;
  files.sort((a, b) =>
    a.updated - b.updated || isStray(b) - isStray(a) || preferred(a) - preferred(b) || (a.path < b.path ? -1 : 1)
  );
  const newest = files.at(-1);
  const trace = newest || row ? undefined : otherTrace(index, key);
  if (!newest && !row && !trace) return undefined;

  const facts: Facts = Object.assign({}, ...files.map((file) => file.facts));
  const { count, started, opening } = ownPrompts(index, files);
  const onDisk = files.filter((file) => !file.kept);
  const present = onDisk.findLast((file) => !isStray(file)) ?? onDisk.at(-1);
  const rules = findAgent(tool)?.homes;
  const home = newest?.home ?? asText(row?.home) ?? asText(trace?.home) ?? (rules ? usualHome(rules) : "");
  const earlierNotes = asArray(row?.earlier_notes).flatMap((note) => asText(note) ?? []);
  const tags = tagsOf(row ?? {});
  const rowTime = parseDate(asText(row?.date) ?? "");
  const summary = row?.summary === "-" ? undefined : masked(row?.summary);
  const recordedDir = facts.dir ?? known.dir ?? asText(row?.dir) ?? trace?.dir ?? undefined;
  const hasMovedOn = row?.moved_from && facts.dir && ![row.moved_from, row.moved_to].includes(facts.dir);
  const movedTo = hasMovedOn ? undefined : asText(row?.moved_to);
  return {
    id,
    tool,
    // The `hash` column has the real one, which changes when another session collides with it.
    hash: "",
    home,
    dir: movedTo ?? recordedDir,
    ...movedTo && { moved: true, recordedDir },
    host: asText(row?.host),
    branch: facts.branch,
    repository: asText(row?.repository) ?? (facts.remote && remoteName(facts.remote)),
    worktree: asText(row?.worktree),
    tags: tags.length > 0 ? tags : undefined,
    todos: facts.todos?.length ? facts.todos.map(maskSecrets) : undefined,
    approvedPlan: facts.approvedPlan,
    name: facts.name ?? known.name ?? asText(row?.host_name),
    agentTitle: masked(facts.title ?? known.title ?? row?.host_title),
    modelSummary: row?.summary_source ? summary : undefined,
    firstPrompt: opening ? promptSummary(opening) : row?.summary_source ? undefined : summary,
    detail: masked(row?.detail),
    note: asText(row?.note),
    earlierNotes: earlierNotes.length > 0 ? earlierNotes : undefined,
    bookmarks: row?.name ? [row.names ?? [], row.name].flat().map(String) : undefined,
    starred: row?.starred === true,
    headless: files.length > 0 ? files.every((file) => file.facts.headless) : row?.headless === true,
    prompts: count || (asInteger(row?.prompts) ?? (newest && 0)),
    started: started || undefined,
    updated: newest?.updated ?? rowTime ?? trace?.time,
    oddDate: newest || rowTime !== undefined ? undefined : asText(row?.date),
    reason: asText(row?.reason),
    unfinished: row?.reason === IN_PROGRESS || row?.reopened === true || undefined,
    homeVariable: row?.config_dir_set === true
      ? asText(row.config_dir) ?? asText(row.home) ?? home
      : row?.config_dir_set === false
      ? null
      : undefined,
    transcript: present?.path,
    // Agents go by the file's time or by the last message, so the earlier one counts.
    idleSince: present && Math.min(present.updated, present.modified ?? Infinity),
    unreadable: newest?.unreadable === 1 || undefined,
    kept: known.kept === 1,
    removedAt: asInteger(row?.deleted_at),
  };
}

function masked(value: unknown): string | undefined {
  return asText(value) && maskSecrets(value as string);
}

/** A session that only a hook or a subagent tells of is not listed, but its commands need a hash. */
function otherTrace(index: Index, key: string): { home?: string; dir?: string; time: number } | undefined {
  return index.get(
    `SELECT home, facts ->> 'dir' dir, updated time FROM files WHERE session = ?1 AND role = 'subagent'
     UNION ALL SELECT NULL, cwd, time FROM commands WHERE reported_for = ?1 ORDER BY time DESC, dir LIMIT 1`,
    key,
  );
}

/** Marks the records of earlier files that a later file replaces. */
function applyRewinds(index: Index, files: MainFile[]): void {
  const nameOf = (file: MainFile): string => basename(file.path).replace(/\.zst$/, "");
  for (const file of files) {
    // A conflict copy of a file began when that did, and does not replace it.
    const later = files.filter((other) =>
      other.facts.replacesFrom !== undefined && nameOf(other) > nameOf(file) &&
      other.facts.began !== file.facts.began
    );
    const from = later.length > 0 ? Math.min(...later.map((other) => other.facts.replacesFrom!)) : null;
    if (from !== null) file.facts = factsBefore(file.facts, from);
    if (from === null && file.undone_from === null) continue;
    index.run("UPDATE files SET undone_from = ? WHERE id = ?", from, file.id);
    for (const table of EVENT_TABLES) {
      index.run(
        `UPDATE ${table} SET undone = undone + iif(undone & ${UNDONE.byLaterFile}, -1, 1)
         WHERE id BETWEEN ? AND ? AND undone & ${UNDONE.byLaterFile} <> coalesce(position >= ?, 0)`,
        ...idRange(file.id),
        from,
      );
    }
  }
}
