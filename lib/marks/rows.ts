import { readText } from "../core/files.ts";
import { asText, type JsonObject, parseObject } from "../core/json.ts";
import { withLock } from "../core/lock.ts";
import { sessionsFile } from "../core/paths.ts";
import { maskedStart } from "../core/secrets/mask.ts";
import { stampAt } from "../core/stamps.ts";
import { clip, oneLine } from "../core/text.ts";
import { isDeleted } from "./deletions.ts";
import { findRows, replaceRows } from "./jsonl_file.ts";
import { noteChange } from "./last_change.ts";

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
  /** A bookmark name from an earlier release; `names` has all of them if there were several. */
  name?: string | null;
  names?: string[];
  /** Whether the agent's home variable, such as CLAUDE_CONFIG_DIR, was set. */
  config_dir_set?: boolean;
  /** Stands for the server and credentials that the session's variables chose. */
  route?: number;
  /** Why no model call can go where the session's own requests went. */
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
}

export const IN_PROGRESS: string = "in_progress";

const SUMMARY_LENGTH = 200;

/** A first prompt as it is stored and shown. */
export function promptSummary(prompt: string): string {
  return clip(oneLine(maskedStart(prompt, SUMMARY_LENGTH)), SUMMARY_LENGTH);
}

/** Several rows of one session as one: later values win, and no star, note or name is lost. */
export function mergeRows(rows: JsonObject[]): SessionRow | undefined {
  if (rows.length <= 1) return rows[0] as SessionRow | undefined;
  const merged: JsonObject = {};
  for (const row of rows) for (const [key, value] of Object.entries(row)) merged[key] = value ?? merged[key] ?? null;
  const distinct = (values: unknown[]): string[] => [...new Set(values.flatMap((value) => asText(value) ?? []))];
  const names = distinct(rows.flatMap((row) => [row.names, row.name].flat()));
  merged.note = distinct(rows.map((row) => row.note)).join("; ") || null;
  merged.starred = rows.some((row) => row.starred === true);
  if (names.length > 1) merged.names = names;
  return merged as SessionRow;
}

export interface StoredRows {
  /** Each session's row as JSON text. */
  rows: Map<string, string>;
  /** The numbers of lines that hold no row. They stay in the file. */
  unreadable: number[];
}

/** `known` gives the ids of lines that were read before, which then need no parsing. */
export function readRows(path: string = sessionsFile(), known?: (line: string) => string | undefined): StoredRows {
  const stored: StoredRows = { rows: new Map(), unreadable: [] };
  (readText(path) ?? "").split("\n").forEach((raw, index) => {
    const line = raw.trim();
    const id = line && (known?.(line) ?? asText(parseObject(line)?.session_id));
    const earlier = id && stored.rows.get(id);
    if (id) stored.rows.set(id, earlier ? JSON.stringify(mergeRows([JSON.parse(earlier), JSON.parse(line)])) : line);
    else if (line) stored.unreadable.push(index + 1);
  });
  return stored;
}

export function readRow(id: string): SessionRow | undefined {
  return mergeRows([...findRows(readText(sessionsFile()) ?? "", id).values()]);
}

/**
 * Stores what `change` makes of a session's row, last in the file; undefined changes nothing.
 * A deleted session stays deleted: `change` is not called. Returns the stored row.
 */
export function updateRow(
  id: string,
  change: (row: SessionRow | undefined) => SessionRow | undefined,
): Promise<SessionRow | undefined> {
  return withSessionsLock(() => {
    let changed: SessionRow | undefined;
    if (isDeleted(id)) return undefined;
    const before = stampAt(sessionsFile());
    replaceRows(sessionsFile(), id, (rows) => (changed = change(mergeRows(rows))) && [changed]);
    if (changed) noteChange(before, changed);
    return changed;
  });
}

/** Guards sessions.jsonl and the list of deleted sessions. */
export function withSessionsLock<T>(action: () => T): Promise<T> {
  return withLock(sessionsFile(), action);
}
