import type { JsonObject } from "../../core/json.ts";
import { withTilde } from "../../core/paths.ts";
import { maskSecrets } from "../../core/secrets/mask.ts";
import { ownHost, type Session, titleOf } from "../../core/session.ts";
import { formatLocal } from "../../core/time.ts";
import type { Slice } from "../../core/usage.ts";
import { IN_PROGRESS } from "../../marks/rows.ts";
import { OpenSessions } from "../../store/open_sessions.ts";
import type { Store } from "../../store/store.ts";
import { formatAge, formatTime } from "./age.ts";
import { cleanBlock, cleanLine } from "./clean.ts";
import { ageFormat, agentColumn, dirColumn, hashColumn, nameWidth, textWidth } from "./columns.ts";
import { sessionAccount, shortNames } from "./names.ts";
import { type Column, fieldLines, renderTable } from "./table.ts";
import { bold, cyan, dim, green, isOnTerminal, terminalWidth, yellow } from "./terminal.ts";
import { usageFields, usageJson } from "./usage_view.ts";
import { displayWidth, truncate, wrap } from "./width.ts";

const PARAGRAPH_WIDTH = 76;
const INDENT = "    ";

function hostOf({ host }: Session): string {
  return host ?? ownHost();
}

/** A column for the host, if the sessions began on several. */
function hostColumns(sessions: Session[]): Column<Session>[] {
  const isMixed = sessions.some(({ host }) => host) && new Set(sessions.map(hostOf)).size > 1;
  return isMixed ? [{ header: "HOST", cell: hostOf, maxWidth: nameWidth(), shorten: shortNames }] : [];
}

function branchColumn(): Column<Session> {
  const cell = ({ branch }: Session): string => branch ?? "-";
  return { header: "BRANCH", cell, maxWidth: nameWidth(), shorten: shortNames, isOptional: true, paint: dim };
}

export function sessionColumns(store: Store, sessions: Session[]): Column<Session>[] {
  const itself = (session: Session): Session => session;
  const [now, ageOf] = [Date.now(), ageFormat()];
  return [
    hashColumn(itself),
    ...sessions.some(({ tool }) => tool !== "claude") ? [agentColumn(itself)] : [],
    ...hostColumns(sessions),
    dirColumn(({ dir }: Session) => dir),
    ...isOnTerminal() && sessions.some(({ branch }) => branch) ? [branchColumn()] : [],
    summaryColumn(store),
    { header: "PROMPTS", cell: ({ prompts }) => String(prompts ?? "-"), alignRight: true },
    {
      header: "AGE",
      cell: (session) => stateWord(store, session) ?? session.oddDate ?? ageOf(session.updated, now),
      paint: paintState,
      alignRight: true,
    },
  ];
}

/** The title, followed on a terminal by as many tags as fit while the title keeps most of the room. */
function summaryColumn(store: Store): Column<Session> {
  const cell = ({ title = "-", tags }: Session, width: number): string => {
    if (!tags || !isOnTerminal()) return title;
    const room = Math.max(Math.floor(width * 0.4), width - displayWidth(title));
    const forms = tags.map((_, left) =>
      cleanLine(` ${tagList({ tags: tags.slice(0, tags.length - left) })}${left ? ` +${left}` : ""}`)
    );
    const end = forms.find((form) => displayWidth(form) <= room) ?? truncate(cleanLine(` #${tags[0]}`), room);
    return truncate(cleanLine(title), width - displayWidth(end)) + end;
  };
  const paint = (text: string, { tags }: Session): string =>
    tags ? text.replace(/( #\S+)+( \+\d+)?$/, (end) => cyan(end)) : text;
  return { header: "SUMMARY", cell, maxWidth: textWidth(store), paint };
}

/** `#billing #urgent`, or nothing. */
export function tagList({ tags = [] }: Pick<Session, "tags">): string {
  return tags.map((tag) => `#${tag}`).join(" ");
}

/** The title that a session would have without its note, for the views that show both. */
export function titleWithoutNote({ settings }: Store, session: Session): string | undefined {
  const title = titleOf({ ...session, note: undefined }, settings.usesModelSummaries);
  return title === session.note ? undefined : title;
}

/** What an open session is doing, or `open` if that is unknown. Undefined if it is closed. */
export function stateWord(store: Store, session: Session): string | undefined {
  const activity = store.part(OpenSessions).stateOf(session);
  return activity && (activity.state ?? "open");
}

/** Any text that is not a state stays as it is. */
export function paintState(text: string): string {
  const word = text.trim();
  if (word === "waiting") return bold(yellow(text));
  return word === "busy" ? green(text) : word === "idle" || word === "open" ? cyan(text) : text;
}

/** Such as `waiting for 5m (permission prompt)`. Undefined unless the session is open and its state is known. */
export function stateSentence(store: Store, session: Session): string | undefined {
  const { state, since, waitingFor } = store.part(OpenSessions).stateOf(session) ?? {};
  const age = formatAge(since);
  const duration = /^\d/.test(age) ? ` for ${age}` : /^[A-Z]/.test(age) ? ` since ${age}` : "";
  return state && state + duration + (waitingFor ? ` (${waitingFor})` : "");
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
export function sessionDetails(store: Store, session: Session, usage?: Slice[]): string {
  const { id, hash, starred, tool, dir, branch, updated, oddDate, note, detail, tags } = session;
  const fields = fieldLines({
    Starred: starred && "yes",
    Tags: tags?.map(maskSecrets).join(", "),
    Tool: tool,
    Status: store.part(OpenSessions).has(session)
      ? "in progress (open now)"
      : session.reason === IN_PROGRESS && "in progress",
    State: stateSentence(store, session),
    Hash: hash,
    Host: session.host !== undefined && session.host !== ownHost() && session.host,
    Account: sessionAccount(session),
    Dir: dir ? withTilde(dir) : "-",
    Branch: branch ?? "-",
    Date: oddDate ?? (updated ? formatLocal(updated) : "-"),
    ...usageFields(usage),
    Deleted: session.removedAt !== undefined && formatLocal(session.removedAt),
  });
  const title = titleWithoutNote(store, session);
  const earlierNotes = session.earlierNotes?.map((text) => `Earlier note: ${text}`).reverse().join("\n");
  const texts = [
    note && paragraph(note).replace(/\S.*/g, (line) => cyan(line)),
    ...[title, detail !== title && detail, earlierNotes].map((text) => text && paragraph(text)),
  ];
  return `${yellow(`session ${cleanLine(id)}`)}\n${fields}\n${texts.filter(Boolean).join("\n") || paragraph("-")}`;
}

/** The fields of `xl --json`. */
export function listedJson(store: Store, session: Session, usage?: Slice[]): JsonObject {
  return Object.assign(sessionJson(store, session), usageJson(usage, Boolean(session.transcript || session.kept)));
}

/** The fields that describe a session in any command's `--json`. */
export function sessionJson(store: Store, session: Session): JsonObject {
  const activity = store.part(OpenSessions).stateOf(session);
  return {
    session_id: session.id,
    hash: session.hash,
    tool: session.tool,
    home: session.home,
    host: hostOf(session),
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
    live: activity !== undefined,
    headless: session.headless === true,
    kept: session.kept === true,
    transcript: session.transcript ?? null,
    tags: session.tags?.map(maskSecrets) ?? [],
    state: activity?.state ?? null,
    waiting_for: activity?.waitingFor ?? null,
    state_since: formatTime(activity?.since),
    ...session.earlierNotes && { earlier_notes: session.earlierNotes },
    ...session.removedAt && { deleted: formatTime(session.removedAt) },
  };
}
