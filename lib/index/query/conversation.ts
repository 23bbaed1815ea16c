import type { Actor, CommandStatus, MessageForm } from "../../agents/events.ts";
import { sessionKey, type SessionName } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { eventsOfFile } from "../db/schema.ts";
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
}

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
const SOURCES: Record<Step["kind"], string> = {
  prompt: `'user' "by", form, ${NO_RESULT} FROM files f ${eventsOfFile("prompts")} WHERE 1`,
  reply: `'agent' "by", form, ${NO_RESULT} FROM files f ${eventsOfFile("replies")} WHERE NOT e.subagent`,
  edit: `${BY_ROLE} "by", NULL form, ${NO_RESULT} FROM files f ${eventsOfFile("edits")} WHERE 1`,
  command: `actor "by", NULL form, status, exit_code exitCode, background, commits, errors FROM files f ${
    eventsOfFile("commands")
  }
    WHERE status <> 'refused'`,
};

/** A session's own steps in order: without what a fork inherited, and without subagents' replies. */
export function conversation(index: Index, session: SessionName, query: StepQuery = {}): Step[] {
  const selects = (query.kinds ?? Object.keys(SOURCES) as Step["kind"][]).map((kind) =>
    `SELECT '${kind}' kind, e.id id, time, sort_time, text, fingerprint, undone, ${
      SOURCES[kind]
    } AND f.session = ?1 AND ${isOwn()}
       AND time BETWEEN ?2 AND ?3 ${query.withUndone ? "" : "AND NOT undone"}`
  );
  const direction = query.last === undefined ? "ASC" : "DESC";
  const steps = index.all<Step>(
    `${selects.join(" UNION ALL ")} ORDER BY sort_time ${direction}, id ${direction} LIMIT ?4`,
    sessionKey(session),
    query.since ?? 0,
    query.until ?? Number.MAX_SAFE_INTEGER,
    query.last ?? query.first ?? -1,
  );
  return query.last === undefined ? steps : steps.reverse();
}

/** The ids of the sessions from which this one inherited the start of its conversation. */
export function forkedFrom(index: Index, session: SessionName): string[] {
  return index.json(
    `SELECT json_group_array(DISTINCT origin.value) FROM files f, json_each(f.facts, '$.forkedFrom') origin
     WHERE f.session = ? AND f.role = 'main'`,
    sessionKey(session),
  );
}
