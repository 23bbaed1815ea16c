import type { Actor, CommandStatus } from "../../agents/events.ts";
import type { Index } from "../db/database.ts";
import { eventsOfFile, IS_OWN } from "./where.ts";

/** One step of a conversation. `text` is a message, a command or an edited path, not masked. */
export interface Step {
  kind: "prompt" | "reply" | "command" | "edit";
  /** Orders the steps of one file. */
  id: number;
  time: number;
  text: string;
  by: Actor;
  status: CommandStatus | null;
  exitCode: number | null;
  background: number | null;
  /** Abbreviated ids of the commits that a command made, separated by spaces. */
  commits: string | null;
}

export interface StepQuery {
  kinds?: Step["kind"][];
  /** Only this many from the start, or from the end. */
  first?: number;
  last?: number;
  since?: number;
  until?: number;
  /** For each command, whether to leave it out. It still counts towards `first` and `last`. */
  hides?: (commands: string[]) => boolean[];
}

const BY_ROLE = "iif(f.role = 'subagent', 'subagent', 'agent')";
const NO_RESULT = "NULL status, NULL exitCode, NULL background, NULL commits";
const SOURCES: Record<Step["kind"], string> = {
  prompt: `'user' "by", ${NO_RESULT} FROM files f ${eventsOfFile("prompts")} WHERE 1`,
  reply: `'agent' "by", ${NO_RESULT} FROM files f ${eventsOfFile("replies")} WHERE NOT e.subagent`,
  edit: `${BY_ROLE} "by", ${NO_RESULT} FROM files f ${eventsOfFile("edits")} WHERE 1`,
  command: `actor "by", status, exit_code exitCode, background, commits FROM files f ${eventsOfFile("commands")}
    WHERE status <> 'refused'`,
};

/** A session's own steps in order of time: without what a fork inherited, and without subagents' replies. */
export function conversation(index: Index, session: string, query: StepQuery = {}): Step[] {
  const selects = (query.kinds ?? Object.keys(SOURCES) as Step["kind"][]).map((kind) =>
    `SELECT '${kind}' kind, e.id id, time, text, ${SOURCES[kind]} AND f.session = ?1 AND ${IS_OWN}
       AND time BETWEEN ?2 AND ?3`
  );
  const direction = query.last === undefined ? "ASC" : "DESC";
  const steps = index.all<Step>(
    `${selects.join(" UNION ALL ")} ORDER BY time ${direction}, id ${direction} LIMIT ?4`,
    session,
    query.since ?? 0,
    query.until ?? Number.MAX_SAFE_INTEGER,
    query.last ?? query.first ?? -1,
  );
  const commands = steps.filter(({ kind }) => kind === "command");
  const isHidden = query.hides?.(commands.map(({ text }) => text));
  const hidden = new Set(commands.filter((_, at) => isHidden?.[at]));
  const shown = steps.filter((step) => !hidden.has(step));
  return query.last === undefined ? shown : shown.reverse();
}

/** The sessions from which this one inherited the start of its conversation. */
export function forkedFrom(index: Index, session: string): string[] {
  return index.json(
    `SELECT json_group_array(DISTINCT origin.value) FROM files f, json_each(f.facts, '$.forkedFrom') origin
     WHERE f.session = ? AND f.role = 'main'`,
    session,
  );
}
