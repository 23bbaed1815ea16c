import { findAgent } from "../../agents/registry.ts";
import { accountOf } from "../../agents/shared/homes.ts";
import type { JsonObject } from "../../core/json.ts";
import { basename, homeDir, withTilde } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import { formatLocal } from "../../core/time.ts";
import { IN_PROGRESS } from "../../marks/rows.ts";
import type { Store } from "../../store/store.ts";
import type { Hit } from "../../store/types.ts";
import { formatAge, formatTime } from "./age.ts";
import { cleanBlock, cleanLine } from "./clean.ts";
import { type Column, renderTable } from "./table.ts";
import { cyan, green, terminalWidth, yellow } from "./terminal.ts";
import { wrap } from "./width.ts";

const DIR_WIDTH = 28;
const PARAGRAPH_WIDTH = 76;
const INDENT = "    ";

/** The width of a table's text column. */
export function textWidth({ settings }: Store): number {
  return settings.get("text.width") ?? 52;
}

export function sessionAccount({ tool, home }: Pick<Session, "tool" | "home">): string {
  return accountOf(findAgent(tool)?.homes, home);
}

export function hashColumn<Row>(sessionOf: (row: Row) => Hit["session"]): Column<Row> {
  return {
    header: "HASH",
    cell: (row) => (sessionOf(row).hash || "-") + (sessionOf(row).starred ? "*" : " "),
    paint: (text) => yellow(text.slice(0, -1)) + (text.endsWith("*") ? cyan("*") : " "),
  };
}

export function agentColumn<Row>(sessionOf: (row: Row) => Hit["session"]): Column<Row> {
  return { header: "AGENT", cell: (row) => sessionOf(row).tool };
}

export function dirColumn<Row>(dirOf: (row: Row) => string | null | undefined): Column<Row> {
  const home = homeDir();
  const names = new Map<string, string>();
  const nameOf = (dir: string): string =>
    names.get(dir) ?? names.set(dir, dir === home ? "~" : basename(dir)).get(dir)!;
  return { header: "DIR", cell: (row) => nameOf(dirOf(row) || "-"), maxWidth: DIR_WIDTH };
}

export function ageColumn<Row>(timeOf: (row: Row) => number | undefined): Column<Row> {
  const now = Date.now();
  return { header: "AGE", cell: (row) => formatAge(timeOf(row), now), alignRight: true };
}

export function sessionColumns(store: Store, sessions: Session[]): Column<Session>[] {
  const itself = (session: Session): Session => session;
  const now = Date.now();
  return [
    hashColumn(itself),
    ...sessions.some(({ tool }) => tool !== "claude") ? [agentColumn(itself)] : [],
    dirColumn(({ dir }: Session) => dir),
    { header: "SUMMARY", cell: ({ title }) => title ?? "-", maxWidth: textWidth(store) },
    { header: "PROMPTS", cell: ({ prompts }) => String(prompts ?? "-"), alignRight: true },
    {
      header: "AGE",
      cell: (session) => store.open.has(session) ? "open" : session.oddDate ?? formatAge(session.updated, now),
      paint: (text) => text === "open" ? green(text) : text,
      alignRight: true,
    },
  ];
}

export function sessionTable(store: Store, sessions: Session[]): string {
  return renderTable(sessionColumns(store, sessions), sessions);
}

/** A text wrapped and indented like a commit message. */
export function paragraph(text: string): string {
  const width = Math.min(PARAGRAPH_WIDTH, terminalWidth() - INDENT.length);
  return wrap(cleanBlock(text), width).map((line) => `${(INDENT + line).trimEnd()}\n`).join("");
}

/** The form of `xl -l`. */
export function sessionDetails(store: Store, session: Session): string {
  const { id, hash, starred, tool, dir, branch, updated, oddDate, note, detail, title } = session;
  const status = store.open.has(session) ? "in progress (open now)" : session.reason === IN_PROGRESS && "in progress";
  const fields = Object.entries({
    Starred: starred && "yes",
    Tool: tool !== "claude" && tool,
    Status: status,
    Hash: !id.startsWith(hash) && hash,
    Account: sessionAccount(session),
    Dir: dir ? withTilde(dir) : "-",
    Branch: branch,
    Date: oddDate ?? (updated ? formatLocal(updated) : "-"),
    Deleted: session.removedAt !== undefined && formatLocal(session.removedAt),
  }).flatMap(([name, value]) => value ? `${`${name}:`.padEnd(9)}${cleanLine(value)}\n` : []);
  const earlierNotes = session.earlierNotes?.map((text) => `Earlier note: ${text}`).reverse().join("\n");
  const texts = [note ?? detail ?? title ?? "-", ...earlierNotes ? [earlierNotes] : []];
  return `${yellow(`session ${cleanLine(id)}`)}\n${fields.join("")}\n${texts.map(paragraph).join("\n")}`;
}

/** The fields of `xl --json`. */
export function sessionJson(store: Store, session: Session): JsonObject {
  return {
    session_id: session.id,
    hash: session.hash,
    tool: session.tool,
    home: session.home,
    account: sessionAccount(session),
    dir: session.dir ?? null,
    branch: session.branch ?? null,
    title: session.title ?? null,
    note: session.note ?? null,
    summary: session.modelSummary ?? session.firstPrompt ?? null,
    detail: session.detail ?? null,
    starred: session.starred === true,
    prompts: session.prompts ?? null,
    started: formatTime(session.started),
    updated: formatTime(session.updated),
    reason: session.reason ?? null,
    live: store.open.has(session),
    headless: session.headless === true,
    kept: session.kept === true,
    transcript: session.transcript ?? null,
    ...session.earlierNotes && { earlier_notes: session.earlierNotes },
    ...session.removedAt && { deleted: formatTime(session.removedAt) },
  };
}
