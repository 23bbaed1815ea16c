import type { Actor, CommandStatus, MessageForm } from "../../agents/events.ts";
import { sessionKey, type SessionName } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { eventsOfFile, type EventTable, FILE_OF_EVENT, LIST } from "../db/schema.ts";
import { isOwn } from "./where.ts";

/** One step of a conversation. `text` is a message, a command or an edited path. */
export interface Step {
  kind: "prompt" | "reply" | "command" | "edit";
  /** Orders the steps of one file. */
  id: number;
  time: number;
  text: string;
  by: Actor;
  /** Shared only with the copies of this step, and with its event. */
  fingerprint: number;
  form: MessageForm | null;
  /** Not 0 if the user took it back. */
  undone: number;
  /** A command's error lines, and if it failed, the end of what it printed. */
  errors: string | null;
  status: CommandStatus | null;
  exitCode: number | null;
  background: number | null;
  /** Abbreviated ids of the commits that a command made, separated by spaces. */
  commits: string | null;
  /** 0 if the index knows that the text has nothing to mask. */
  hasSecret?: number | null;
}

/** Enough of a step to choose it, and to ask for the rest. */
export type StepMark = Pick<Step, "kind" | "id" | "fingerprint" | "undone">;

export interface StepQuery {
  kinds?: Step["kind"][];
  /** Only this many from the start, or from the end. Commands that the filter hides count too. */
  first?: number;
  last?: number;
  /** Also the steps that the user took back. Without a mark, a model would take them for the truth. */
  withUndone?: boolean;
  since?: number;
  until?: number;
}

const BY_ROLE = "iif(f.role = 'subagent', 'subagent', 'agent')";
const NO_RESULT = "NULL status, NULL exitCode, NULL background, NULL commits, NULL errors";
/** Where each kind of step is, its own columns, and which rows `e` count. */
const SOURCES: Record<Step["kind"], { table: EventTable; columns: string; isStep: string }> = {
  prompt: { table: "prompts", columns: `'user' "by", form, ${NO_RESULT}`, isStep: "1" },
  reply: { table: "replies", columns: `'agent' "by", form, ${NO_RESULT}`, isStep: "NOT e.subagent" },
  edit: { table: "edits", columns: `${BY_ROLE} "by", NULL form, ${NO_RESULT}`, isStep: "1" },
  command: {
    table: "commands",
    columns: `actor "by", NULL form, status, exit_code exitCode, background, commits, errors`,
    isStep: "status <> 'refused'",
  },
};
const KINDS = Object.keys(SOURCES) as Step["kind"][];

function markColumns(kind: Step["kind"]): string {
  return `'${kind}' kind, e.id id, fingerprint, undone, sort_time`;
}

function stepColumns(kind: Step["kind"]): string {
  return `${markColumns(kind)}, time, text, ${kind === "edit" ? "NULL" : "has_secret"} hasSecret, ${
    SOURCES[kind].columns
  }`;
}

/** A session's own steps in order: without what a fork inherited, and without subagents' replies. */
export function conversation(index: Index, session: SessionName, query: StepQuery = {}): Step[] {
  return inOrder(index, session, query, stepColumns);
}

/** The same without their texts. */
export function outline(index: Index, session: SessionName, query: StepQuery): StepMark[] {
  return inOrder(index, session, query, markColumns);
}

function inOrder<Row>(index: Index, session: SessionName, query: StepQuery, columns: typeof stepColumns): Row[] {
  const selects = (query.kinds ?? KINDS).map((kind) =>
    `SELECT ${columns(kind)} FROM files f ${eventsOfFile(SOURCES[kind].table)}
     WHERE ${SOURCES[kind].isStep} AND f.session = ?1 AND ${isOwn()}
       AND time BETWEEN ?2 AND ?3 ${query.withUndone ? "" : "AND NOT undone"}`
  );
  const direction = query.last === undefined ? "ASC" : "DESC";
  const rows = index.all<Row>(
    `${selects.join(" UNION ALL ")} ORDER BY sort_time ${direction}, id ${direction} LIMIT ?4`,
    sessionKey(session),
    query.since ?? 0,
    query.until ?? Number.MAX_SAFE_INTEGER,
    query.last ?? query.first ?? -1,
  );
  return query.last === undefined ? rows : rows.reverse();
}

/** The marked steps, in the same order. Those that have left the index meanwhile are missing. */
export function markedSteps(index: Index, marks: StepMark[]): Step[] {
  const found = KINDS.flatMap((kind) =>
    index.all<Step>(
      `SELECT ${stepColumns(kind)} FROM ${SOURCES[kind].table} e ${FILE_OF_EVENT} WHERE e.id IN ${LIST}`,
      JSON.stringify(marks.filter((mark) => mark.kind === kind).map(({ id }) => id)),
    )
  );
  const byId = new Map(found.map((step) => [step.id, step]));
  return marks.flatMap(({ id, fingerprint }) => byId.get(id)?.fingerprint === fingerprint ? byId.get(id)! : []);
}

/** The ids of the sessions from which this one inherited the start of its conversation. */
export function forkedFrom(index: Index, session: SessionName): string[] {
  return index.json(
    `SELECT json_group_array(DISTINCT origin.value) FROM files f, json_each(f.facts, '$.forkedFrom') origin
     WHERE f.session = ? AND f.role = 'main'`,
    sessionKey(session),
  );
}
