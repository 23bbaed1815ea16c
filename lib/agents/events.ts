import type { SessionName } from "../core/session.ts";

/** What every transcript is turned into. Times are milliseconds since the epoch. */
export type SessionEvent = Message | CommandRun | Outcome | Edit | Label;

export type Actor = "agent" | "subagent" | "user";

/** `refused` calls never ran, and are shown nowhere. */
export type CommandStatus = "running" | "completed" | "failed" | "killed" | "unknown" | "refused";

interface Happening {
  time: number;
  /** The same for a record and each copy of it (in a fork, another home or a kept copy), and for nothing else. */
  key: string;
  /** The record's place in the session, for agents that use `Facts.replacesFrom`. */
  position?: number;
}

export interface Message extends Happening {
  kind: "prompt" | "reply";
  text: string;
  /** A reply that a subagent gave to its parent. */
  bySubagent?: boolean;
}

export interface CommandResult {
  status: CommandStatus;
  exitCode?: number;
  background?: boolean;
  /** The file that receives a background job's output. */
  output?: string;
  /** Abbreviated ids of the commits that git reported, separated by spaces. */
  commits?: string;
}

export interface CommandRun extends Happening, CommandResult {
  kind: "command";
  /** The agent's id for the call, which hooks report too. Empty if there is none. */
  call: string;
  command: string;
  cwd?: string;
  by: Actor;
  /** Set for a command that a hook reported. Such a file is no transcript, and may speak of many sessions. */
  reportedFor?: SessionName;
}

/** Later news of a command in the same source. Fields that are left out keep their value. */
export interface Outcome extends CommandResult {
  kind: "outcome";
  call: string;
  command?: string;
  cwd?: string;
}

export interface Edit extends Happening {
  kind: "edit";
  path: string;
}

/** Facts that a file other than the transcript holds about a session. Later ones win, field by field. */
export interface Label {
  kind: "label";
  session: string;
  name?: string;
  title?: string;
  dir?: string;
}

/** What one transcript says of its session. Readers fill it in as they go. */
export interface Facts {
  /** For a subagent, the id of the session that it worked for. */
  session?: string;
  subagent?: boolean;
  dir?: string;
  branch?: string;
  /** The name that the user gave. */
  name?: string;
  /** The title that the agent generated. */
  title?: string;
  headless?: boolean;
  /** When the first record was written, even if it is a copy. With `forkedFrom`, it says who had a record first. */
  began?: number;
  /** Other sessions from which this transcript has records or history. */
  forkedFrom?: string[];
  /** The session's transcripts whose paths sort earlier are undone from this position on. */
  replacesFrom?: number;
}

/** A finished command's result, from its exit code. */
export function exited(exitCode: number): CommandResult {
  return { exitCode, status: exitCode === 0 ? "completed" : exitCode < 0 ? "killed" : "failed" };
}

/** Only the output of such commands is worth reading for `commitsIn`. */
export function mayCommit(command: string): boolean {
  return command.includes("git") && /\b(?:commit|cherry-pick|revert)\b/.test(command);
}

/** The commits that git announced in a command's output, as `[main 1a2b3c4] subject`. */
export function commitsIn(output: string): string | undefined {
  return Array.from(output.matchAll(/^\[[^\]\n]{1,300} ([0-9a-f]{7,40})\] /gm), (found) => found[1]).join(" ") ||
    undefined;
}
