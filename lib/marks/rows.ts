import { concatBytes, readBytes, readText, toBytes, toText, writeAtomic } from "../core/files.ts";
import { asArray, asInteger, asObject, asText, type JsonObject, parseObject } from "../core/json.ts";
import { withLock } from "../core/lock.ts";
import { sessionsFile } from "../core/paths.ts";
import { maskedStart } from "../core/secrets/mask.ts";
import { type Session, sessionKey, type SessionName } from "../core/session.ts";
import { clip, fingerprint, fold, oneLine } from "../core/text.ts";
import { formatLocal } from "../core/time.ts";
import { isDeleted } from "./deletions.ts";
import { findRows, replaceRows, toolOf } from "./jsonl_file.ts";

/** A line of sessions.jsonl. People edit the file, so readers check each value. Unknown fields pass through. */
export interface SessionRow extends JsonObject {
  session_id: string;
  /** `YYYY-MM-DD HH:MM`, local. */
  date?: string;
  dir?: string;
  /** Empty for the agent's default home. */
  home?: string;
  tool?: string;
  /** `in_progress`, or why the session ended. */
  reason?: string | null;
  summary?: string | null;
  /** `model` when a model wrote `summary`; absent when it is the first prompt. */
  summary_source?: string;
  detail?: string | null;
  prompts?: number;
  starred?: boolean;
  note?: string | null;
  /** The notes that were replaced or cleared, oldest first. */
  earlier_notes?: string[];
  tags?: string[];
  /** What a hook saw of the repository: a name that outlasts a move, and the top of the session's worktree. */
  repository?: string;
  worktree?: string;
  /** A bookmark name from an earlier release; `names` has all of them if there were several. */
  name?: string | null;
  names?: string[];
  /** Whether the agent's home variable, such as CLAUDE_CONFIG_DIR, was set. */
  config_dir_set?: boolean;
  /** Its exact text, where that differs from `home`. */
  config_dir?: string;
  /** A digest of the server and credentials that the session's variables chose. */
  route?: number;
  /** Why a summary cannot be sent to the server that the session itself used. */
  route_obstacle?: string;
  /** Opened again since it ended, and not ended since. */
  reopened?: boolean;
  /** The time of the last message that the model's summary covers. */
  summarized_until?: number;
  /** A scripted run, as far as a hook could tell. */
  headless?: boolean;
  /** Where the user chose to resume instead of the session's own directory. */
  moved_to?: string;
  /** The directory that the agent had recorded then. If it records another, that counts again. */
  moved_from?: string;
  /** The machine on which the session began, if a sync brought it from there. */
  host?: string;
  /** That machine's id. */
  host_id?: string;
  /** The account that it has on another machine, if it went to another one here. */
  host_account?: string;
  /** The name and title that the agent on another machine has for it. */
  host_name?: string;
  host_title?: string;
  /** When a sync reported that the session was deleted on another machine. */
  deleted_at?: number;
  /** It may hold what the user cut out of another session, so no sync sends it. */
  local_only?: boolean;
  /** When the star, the note, each tag and the summary last changed. */
  changed_at?: Record<string, number>;
}

export const IN_PROGRESS: string = "in_progress";

const SUMMARY_LENGTH = 200;

/** A first prompt as it is stored and shown. */
export function promptSummary(prompt: string): string {
  return clip(oneLine(maskedStart(prompt, SUMMARY_LENGTH)), SUMMARY_LENGTH);
}

/** Several rows of one session as one: later values win, and no star, note, tag or name is lost. */
export function mergeRows(rows: JsonObject[]): SessionRow | undefined {
  if (rows.length <= 1) return rows[0] as SessionRow | undefined;
  const merged: JsonObject = {};
  for (const row of rows) for (const [key, value] of Object.entries(row)) merged[key] = value ?? merged[key] ?? null;
  const distinct = (values: unknown[]): string[] => [...new Set(values.flatMap((value) => asText(value) ?? []))];
  const names = distinct(rows.flatMap((row) => [row.names, row.name].flat()));
  merged.note = distinct(rows.map((row) => row.note)).join("; ") || null;
  merged.starred = rows.some((row) => row.starred === true);
  const earlierNotes = distinct(rows.flatMap((row) => asArray(row.earlier_notes)));
  if (earlierNotes.length > 0) merged.earlier_notes = earlierNotes;
  if (names.length > 1) merged.names = names;
  return withTags({ ...merged, tags: undefined } as SessionRow, rows.flatMap(tagsOf));
}

export interface StoredRows {
  /** The row of each session as JSON text, by the session's key. */
  rows: Map<string, string>;
  /** The numbers of lines that hold no row. They stay in the file. */
  unreadable: number[];
}

/** `known` gives the keys of lines that were read before, which then need no parsing. */
export function readRows(path: string = sessionsFile(), known?: (line: string) => string | undefined): StoredRows {
  const stored: StoredRows = { rows: new Map(), unreadable: [] };
  (readText(path) ?? "").split("\n").forEach((raw, index) => {
    const line = raw.trim();
    const key = line && (known?.(line) ?? keyOfRow(parseObject(line)));
    const earlier = key && stored.rows.get(key);
    if (key) stored.rows.set(key, earlier ? JSON.stringify(mergeRows([JSON.parse(earlier), JSON.parse(line)])) : line);
    else if (line) stored.unreadable.push(index + 1);
  });
  return stored;
}

function keyOfRow(row: JsonObject | undefined): string | undefined {
  const id = asText(row?.session_id);
  return id && sessionKey({ tool: toolOf(row!), id });
}

export function readRow(session: SessionName): SessionRow | undefined {
  return mergeRows([...findRows(readText(sessionsFile()) ?? "", session).values()]);
}

/**
 * Stores what `change` makes of a session's row, last in the file; undefined changes nothing.
 * A deleted session stays deleted: `change` is not called. Returns the stored row.
 */
export function updateRow(
  session: SessionName,
  change: (row: SessionRow | undefined) => SessionRow | undefined,
): Promise<SessionRow | undefined> {
  return withRowsLock(() => {
    let changed: SessionRow | undefined;
    if (!isDeleted(session)) {
      replaceRows(sessionsFile(), session, (rows) => {
        const before = mergeRows(rows);
        const after = change(before);
        changed = after && withChangeTimes(before, after);
        return changed && [changed];
      });
    }
    return changed;
  });
}

/** The star, note, tags and summary of a row, by their names in `changed_at`. Those that are not set are left out. */
export function marksOf(row: JsonObject = {}): Map<string, string> {
  const summary = row.summary_source && asText(row.summary) &&
    JSON.stringify([row.summary, asText(row.detail) ?? null, asInteger(row.summarized_until) ?? null]);
  const marks = [
    ["starred", row.starred === true && "true"],
    ["note", asText(row.note)],
    ["summary", summary],
    ...tagsOf(row).map((tag) => [`tag ${fingerprint(fold(tag)).toString(36)}`, tag]),
  ];
  return new Map(marks.filter(([, value]) => value) as [string, string][]);
}

/** Notes when each mark changed, so that a sync can tell the later of two changes. */
function withChangeTimes(before: SessionRow | undefined, after: SessionRow): SessionRow {
  const [old, current] = [marksOf(before), marksOf(after)];
  const times = { ...asObject(after.changed_at) } as Record<string, number>;
  const changed = [...new Set([...old.keys(), ...current.keys()])].filter((name) =>
    old.get(name) !== current.get(name)
  );
  // Tags that are added together get rising times, which keeps their order on other machines.
  for (const [nth, name] of changed.entries()) {
    times[name] = Math.max(Date.now() + nth, (asInteger(times[name]) ?? 0) + 1);
  }
  return changed.length > 0 ? { ...after, changed_at: times } : after;
}

/** Stores the rows of many sessions in one write. The caller holds the lock. Every other line keeps its exact bytes. */
export function writeRows(rows: Map<string, SessionRow>): void {
  if (rows.size === 0) return;
  const bytes = readBytes(sessionsFile()) ?? new Uint8Array();
  const lines: Uint8Array[] = [];
  for (let start = 0, end; start < bytes.length; start = end) {
    end = bytes.indexOf(10, start) + 1 || bytes.length;
    const line = bytes.subarray(start, end);
    if (rows.has(keyOfRow(parseObject(toText(line).trim())) ?? "")) continue;
    lines.push(line, ...line.at(-1) === 10 ? [] : [toBytes("\n")]);
  }
  const added = Array.from(rows.values(), (row) => toBytes(`${JSON.stringify(row)}\n`));
  writeAtomic(sessionsFile(), concatBytes([...lines, ...added]));
}

/** Guards sessions.jsonl and the list of deleted sessions. */
export function withRowsLock<T>(action: () => T): Promise<T> {
  return withLock(sessionsFile(), action);
}

/** A first row for a session that has none. It lists the session even when the transcript is gone. */
export function rowFor({ id, updated, dir, home, tool, firstPrompt, prompts, headless }: Session): SessionRow {
  return {
    date: formatLocal(updated ?? Date.now()),
    session_id: id,
    dir: dir ?? "",
    home,
    tool,
    reason: null,
    summary: firstPrompt ?? null,
    prompts,
    starred: false,
    note: null,
    headless: headless || undefined,
  };
}

/** The fields that record what the agent's home variable holds. */
export function homeVariableFields(text: string | null | undefined, home: string): Partial<SessionRow> {
  return text === undefined
    ? {}
    : { config_dir_set: text !== null, config_dir: text && text !== home ? text : undefined };
}

/** The row with another note, or none. The note that it had joins the earlier ones. */
export function withNote(row: SessionRow, note: string | null): SessionRow {
  const earlier = [...new Set([...asArray(row.earlier_notes), row.note].flatMap((text) => asText(text) ?? []))].filter((
    text,
  ) => text !== note);
  return { ...row, note, earlier_notes: earlier.length > 0 ? earlier : undefined };
}

/** A row's tags. Someone who edits the file may write a single one without the list. */
export function tagsOf({ tags }: JsonObject): string[] {
  return [...new Set([tags].flat().flatMap((tag) => asText(tag) ?? []))];
}

export function isSameTag(one: string, other: string): boolean {
  return fold(one) === fold(other);
}

/** The row with these tags added to its own, and those taken away. */
export function withTags(row: SessionRow, added: string[], removed: string[] = []): SessionRow {
  const tags: string[] = [];
  for (const tag of [...tagsOf(row), ...added]) {
    if (![...tags, ...removed].some((other) => isSameTag(tag, other))) tags.push(tag);
  }
  const { tags: _, ...rest } = row;
  return tags.length > 0 ? { ...rest, tags } : rest;
}
