import type { Facts } from "../../agents/events.ts";
import { findAgent } from "../../agents/registry.ts";
import { asInteger, asText } from "../../core/json.ts";
import { basename } from "../../core/paths.ts";
import { maskSecrets } from "../../core/secrets/mask.ts";
import { fold } from "../../core/text.ts";
import { parseDate } from "../../core/time.ts";
import { IN_PROGRESS, promptSummary, type SessionRow } from "../../marks/rows.ts";
import type { Index } from "../db/database.ts";
import { EVENT_TABLES, idRange } from "../db/schema.ts";
import { captionsOf, textsAbout } from "../titles.ts";
import type { Changes } from "./changes.ts";
import { assignHashes, stemOf } from "./hashes.ts";
import { hideRepeatedLogs } from "./reported_commands.ts";

/** What transcripts, labels and the stored row say of one session. Everything but the note and name is masked. */
export interface SessionInfo {
  id: string;
  tool: string;
  home: string;
  dir?: string;
  branch?: string;
  /** The name that the user gave in the agent. */
  name?: string;
  agentTitle?: string;
  modelSummary?: string;
  firstPrompt?: string;
  detail?: string;
  note?: string;
  /** Bookmark names from an earlier release. */
  bookmarks?: string[];
  starred: boolean;
  headless: boolean;
  prompts?: number;
  started?: number;
  /** The time of the last message; without a transcript, of the row. */
  updated?: number;
  /** The row's date, if that is all there is and it cannot be read. */
  oddDate?: string;
  reason?: string;
  /** A hook saw it open and none saw it end: it is live, or it crashed. */
  unfinished?: boolean;
  homeWasSet?: boolean;
  /** `dir` is where the user chose to resume, not what the agent recorded. */
  moved?: boolean;
  /** Only then: what the agent recorded. */
  recordedDir?: string;
  /** The newest main transcript that is on disk. */
  transcript?: string;
  /** The archive has a copy. */
  kept: boolean;
}

/** What the other tables hold of a session. `name`, `title` and `dir` come from labels. */
type Known = Record<"stem" | "hash" | "row" | "name" | "title" | "dir", string | null> & {
  kept: number;
  logged: number;
};

interface MainFile {
  id: number;
  kept: number;
  tool: string;
  home: string;
  path: string;
  prompts: number;
  updated: number;
  abandoned_from: number | null;
  facts: Facts;
}

/** Makes the row in `sessions` anew for every session that a refresh touched. */
export function rebuildSessions(index: Index, changes: Changes): void {
  const stems = new Set<string>();
  for (const id of changes.sessions) {
    const before = index.get<Known>(
      `SELECT s.stem, s.hash, m.row, l.*, EXISTS (SELECT 1 FROM entries WHERE kept_for = ?1) kept,
         EXISTS (SELECT 1 FROM commands WHERE session = ?1) logged
       FROM (SELECT max(name) name, max(title) title, max(dir) dir FROM labels WHERE session = ?1) l
       LEFT JOIN sessions s ON s.id = ?1 LEFT JOIN marks m ON m.session = ?1`,
      id,
    )!;
    const described = changes.deleted.has(id) ? undefined : describe(index, id, before);
    const stem = described && stemOf(described.info);
    if (stem !== (before.stem ?? undefined)) {
      for (const changed of [stem, before.stem]) if (changed) stems.add(changed);
    }
    if (!described) {
      index.run("DELETE FROM sessions WHERE id = ?", id);
      continue;
    }
    const { info, listed } = described;
    index.run(
      "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...[id, stem!, before.hash ?? stem!, Number(listed), Number(info.starred), Number(info.headless)],
      ...[info.updated ?? 0, info.tool, info.home, info.dir ?? null, info.branch ?? null],
      ...[...captionsOf(info), labelsOf(info), JSON.stringify(info)],
    );
    if (before.logged) hideRepeatedLogs(index, id);
  }
  for (const stem of stems) assignHashes(index, stem);
}

/** What the picker searches beside the conversation, folded. */
function labelsOf(info: SessionInfo): string {
  const texts = [...textsAbout(info), info.branch, info.dir && basename(info.dir)];
  return fold(texts.filter(Boolean).join("\n")).replaceAll("\0", "");
}

function describe(index: Index, id: string, known: Known): { info: SessionInfo; listed: boolean } | undefined {
  const row: SessionRow | null = JSON.parse(known.row ?? "null");
  const files = index.all<Omit<MainFile, "facts"> & { facts: string }>(
    `SELECT id, kept, tool, home, path, prompts, updated, abandoned_from, facts FROM files
     WHERE session = ? AND role = 'main'`,
    id,
  ).map((file): MainFile => ({ ...file, facts: JSON.parse(file.facts) }));
  applyRewinds(index, files);
  // Of equally new copies, the one in the account that a hook saw counts.
  const preferred = (file: MainFile): number => file.home === row?.home ? 2 : file.home.endsWith(file.tool) ? 1 : 0;
  files.sort((a, b) => a.updated - b.updated || preferred(a) - preferred(b) || (a.path < b.path ? -1 : 1));
  const newest = files.at(-1);
  const trace = newest || row ? undefined : otherTrace(index, id);
  if (!newest && !row && !trace) return undefined;

  const facts: Facts = Object.assign({}, ...files.map((file) => file.facts));
  const { count, first } = ownPrompts(index, files);
  const tool = newest?.tool ?? trace?.tool ?? asText(row?.tool) ?? "claude";
  const rowTime = parseDate(asText(row?.date) ?? "");
  const summary = row?.summary === "-" ? undefined : masked(row?.summary);
  const recordedDir = facts.dir ?? known.dir ?? asText(row?.dir) ?? trace?.dir ?? undefined;
  const hasMovedOn = row?.moved_from && facts.dir && ![row.moved_from, row.moved_to].includes(facts.dir);
  const movedTo = hasMovedOn ? undefined : asText(row?.moved_to);
  const info: SessionInfo = {
    id,
    tool,
    home: newest?.home ?? asText(row?.home) ?? asText(trace?.home) ?? findAgent(tool)?.defaultHome() ?? "",
    dir: movedTo ?? recordedDir,
    ...movedTo && { moved: true, recordedDir },
    branch: facts.branch,
    name: facts.name ?? known.name ?? undefined,
    agentTitle: masked(facts.title ?? known.title),
    modelSummary: row?.summary_source ? summary : undefined,
    firstPrompt: first ? promptSummary(first.text) : row?.summary_source ? undefined : summary,
    detail: masked(row?.detail),
    note: asText(row?.note),
    bookmarks: row?.name ? [row.names ?? [], row.name].flat().map(String) : undefined,
    starred: row?.starred === true,
    headless: files.length > 0 ? files.every((file) => file.facts.headless) : row?.headless === true,
    prompts: count || (asInteger(row?.prompts) ?? (newest && 0)),
    started: first?.time || undefined,
    updated: newest?.updated ?? rowTime ?? trace?.time,
    oddDate: newest || rowTime !== undefined ? undefined : asText(row?.date),
    reason: asText(row?.reason),
    unfinished: row?.reason === IN_PROGRESS || row?.reopened === true || undefined,
    homeWasSet: typeof row?.config_dir_set === "boolean" ? row.config_dir_set : undefined,
    transcript: files.findLast((file) => !file.kept)?.path,
    kept: known.kept === 1,
  };
  return { info, listed: count > 0 || row !== null };
}

function masked(value: unknown): string | undefined {
  return asText(value) && maskSecrets(value as string);
}

/** A session that only a log or a subagent tells of is not listed, but its commands need a hash. */
function otherTrace(index: Index, id: string): { tool: string; home?: string; dir?: string; time: number } | undefined {
  return index.get(
    `SELECT tool, home, facts ->> 'dir' dir, updated time FROM files WHERE session = ?1 AND role = 'subagent'
     UNION ALL SELECT tool, NULL, cwd, time FROM commands WHERE session = ?1 ORDER BY time DESC, dir LIMIT 1`,
    id,
  );
}

function ownPrompts(index: Index, files: MainFile[]): { count: number; first?: { time: number; text: string } } {
  let count = 0;
  let first: { time: number; text: string } | undefined;
  for (const file of files) {
    const range = idRange(file.id);
    const hidden = index.value<number>(
      "SELECT count(*) FROM prompts INDEXED BY prompts_hidden WHERE id BETWEEN ? AND ? AND (copied OR abandoned)",
      ...range,
    );
    count += file.prompts - hidden!;
    const earliest = index.get<{ time: number; text: string }>(
      "SELECT time, text FROM prompts WHERE id BETWEEN ? AND ? AND NOT (copied OR abandoned) ORDER BY id LIMIT 1",
      ...range,
    );
    if (earliest && (!first || earliest.time < first.time)) first = earliest;
  }
  return { count, first };
}

/** Marks the records of earlier files that a later file replaces. */
function applyRewinds(index: Index, files: MainFile[]): void {
  const nameOf = (file: MainFile): string => basename(file.path).replace(/\.zst$/, "");
  for (const file of files) {
    const later = files.filter((other) => other.facts.replacesFrom !== undefined && nameOf(other) > nameOf(file));
    const from = later.length > 0 ? Math.min(...later.map((other) => other.facts.replacesFrom!)) : null;
    if (from === null && file.abandoned_from === null) continue;
    index.run("UPDATE files SET abandoned_from = ? WHERE id = ?", from, file.id);
    for (const table of EVENT_TABLES) {
      index.run(
        `UPDATE ${table} SET abandoned = NOT abandoned
         WHERE id BETWEEN ? AND ? AND abandoned <> coalesce(position >= ?, 0)`,
        ...idRange(file.id),
        from,
      );
    }
  }
}
