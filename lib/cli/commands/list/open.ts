// `xl --open`: the open sessions, those that wait first.
import type { Pattern } from "../../../core/pattern.ts";
import { type Session, sessionKey } from "../../../core/session.ts";
import { plural } from "../../../core/text.ts";
import { DAY, MINUTE } from "../../../core/time.ts";
import { OpenSessions } from "../../../store/open_sessions.ts";
import type { Store } from "../../../store/store.ts";
import type { Filter } from "../../../store/types.ts";
import { Usage } from "../../../store/usage.ts";
import type { Args } from "../../args.ts";
import { filterOf, patternOf } from "../../filters.ts";
import { tracedSessions } from "../../traces.ts";
import { formatAge } from "../../view/age.ts";
import { cleanLine, jsonLine } from "../../view/clean.ts";
import { agentColumn, dirColumn, hashColumn, textWidth } from "../../view/columns.ts";
import { listedJson, paintState, paragraph, sessionDetails, stateWord } from "../../view/session_view.ts";
import { type Column, footer, renderTable } from "../../view/table.ts";
import { terminalWidth } from "../../view/terminal.ts";
import { truncate } from "../../view/width.ts";

/** In a narrower terminal, what a session waits for gets a line of its own. */
const ONE_LINE_WIDTH = 140;

export interface OpenListing {
  sessions: Session[];
  /** Empty if there is no session. */
  text: string;
}

export async function listOpen(args: Args, store: Store): Promise<OpenListing> {
  const filter = await filterOf(args, store);
  if (args.has("file") || args.has("commit")) filter.keys = await tracedSessions(args, store, filter);
  const open = await passingFilter(store, await store.part(OpenSessions).list(), filter, await patternOf(args));
  const withScripted = ["all", "headless", "session"].some((flag) => args.has(flag));
  const wanted = open.filter((session) => withScripted || !session.headless || stateWord(store, session) === "waiting");
  const sessions = wanted.slice(0, args.count("limit"));
  if (args.has("reverse")) sessions.reverse();
  const pending = await Promise.all(sessions.map((session) => store.part(OpenSessions).pendingOf(session)));
  const usage = args.has("json") || args.has("long") ? await store.part(Usage).ofSessions(sessions) : undefined;

  if (args.has("json")) {
    const rows = sessions.map((session, at) => ({
      ...listedJson(store, session, usage?.get(sessionKey(session))),
      pending: pending[at] ?? null,
      pid: store.part(OpenSessions).stateOf(session)?.pid ?? null,
    }));
    return { sessions, text: rows.map(jsonLine).join("") };
  }
  const hidden = open.length - wanted.length;
  const notes = footer([hidden > 0 && `${plural(hidden, "scripted run")} hidden (--headless)`]);
  if (sessions.length === 0) return { sessions, text: notes };
  const details = (session: Session, at: number): string =>
    sessionDetails(store, session, usage?.get(sessionKey(session))) +
    (pending[at] ? `\n${paragraph(`Waits for: ${pending[at]}`)}` : "");
  const text = args.has("long") ? sessions.map(details).join("\n") : openTable(store, sessions, pending);
  return { sessions, text: text + notes };
}

/** The open sessions that pass the filter and the pattern. One without a transcript passes only if there is neither. */
export async function passingFilter(
  store: Store,
  open: Session[],
  filter: Filter,
  pattern?: Pattern,
): Promise<Session[]> {
  const { keys: chosen, homes, ...others } = filter;
  if (!pattern && !chosen && !homes && !Object.values(others).flat().some(Boolean)) return open;
  const keys = open.map(sessionKey).filter((key) => chosen?.includes(key) ?? true);
  const passing = new Set((await store.sessions({ ...filter, keys, pattern, withUnlisted: true })).map(sessionKey));
  return open.filter((session) => passing.has(sessionKey(session)));
}

function openTable(store: Store, sessions: Session[], pending: (string | undefined)[]): string {
  const itself = (session: Session): Session => session;
  const reasons = sessions.map((session, at) =>
    [store.part(OpenSessions).stateOf(session)?.waitingFor, pending[at]].filter(Boolean).join(": ")
  );
  const columns: Column<Session>[] = [
    hashColumn(itself),
    { header: "STATE", cell: (session) => stateWord(store, session) ?? "open", paint: paintState },
    { header: "FOR", cell: (session) => duration(store.part(OpenSessions).stateOf(session)?.since), alignRight: true },
    ...sessions.some(({ tool }) => tool !== "claude") ? [agentColumn(itself)] : [],
    dirColumn(({ dir }: Session) => dir),
    { header: "SUMMARY", cell: ({ title }) => title ?? "-", maxWidth: textWidth(store) },
  ];
  if (!reasons.some(Boolean)) return renderTable(columns, sessions);
  if (terminalWidth() >= ONE_LINE_WIDTH) {
    const cell = (session: Session): string => reasons[sessions.indexOf(session)] || "-";
    return renderTable(
      [...columns, { header: "WAITING FOR", cell, maxWidth: Math.min(terminalWidth(), 200) }],
      sessions,
    );
  }
  const [header, ...rows] = renderTable(columns, sessions).split(/(?<=\n)/);
  const indent = " ".repeat(Math.max(...sessions.map(({ hash }) => hash.length)) + 3);
  const below = (reason: string): string => reason && `${truncate(indent + cleanLine(reason), terminalWidth())}\n`;
  return header + rows.map((row, at) => row + below(reasons[at])).join("");
}

function duration(since: number | undefined): string {
  if (!since) return "-";
  const length = Math.max(0, Date.now() - since);
  if (length < MINUTE) return `${Math.floor(length / 1000)}s`;
  return length < DAY ? formatAge(since) : `${Math.floor(length / DAY)}d`;
}
