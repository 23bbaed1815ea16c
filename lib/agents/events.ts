import type { SessionName } from "../core/session.ts";

/** What every transcript is turned into. Times are milliseconds since the epoch. */
export type SessionEvent = Message | CommandRun | Outcome | Edit | ModelCall | Undo | Label | Alias;

export type Actor = "agent" | "subagent" | "user";

/** `refused` calls never ran, and are shown nowhere. */
export type CommandStatus = "running" | "completed" | "failed" | "killed" | "unknown" | "refused";

/** What a record gives to every event that comes from it. */
export interface Stamp {
  time: number;
  /** The same for a record and each copy of it (in a fork, another home or a kept copy), and for nothing else. */
  key: string;
}

/** The stamp of a reader that emits `Undo`. */
export type PlacedStamp = Stamp & { position: number };

interface Happening extends Stamp {
  /** The record's place in the session, by which `Undo` and `Facts.replacesFrom` name it. */
  position?: number;
  /** The user took this back. A reader that learns so only later emits an `Undo` instead. */
  undone?: boolean;
}

/**
 * What sets a message apart from ordinary talk. The agent proposes a `plan` or asks a `question` in a dialog. The user
 * gives an `answer` there, or types a `correction` when refusing a tool or plan, or commenting on a change.
 */
export type MessageForm = "plan" | "question" | "answer" | "correction";

export interface Message extends Happening {
  kind: "prompt" | "reply";
  text: string;
  form?: MessageForm;
  /** What a prompt is about, for a title, if its first words do not tell: the heading of a plan that it holds. */
  gist?: string;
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
  /** What it printed, without anything that the client put around that. See `Reading.wantsDetails`. */
  printed?: string;
  /** The part of `printed` that tells of errors, masked. Readers leave this to `withErrorsOnly`. */
  errors?: string;
}

export interface CommandRun extends Happening, CommandResult {
  kind: "command";
  /** The agent's id for the call, which hooks report too. Empty if there is none. */
  call: string;
  command: string;
  cwd?: string;
  by: Actor;
  /** It is written for another kind of shell, such as PowerShell, and so stays out of the user's shell history. */
  notPosix?: boolean;
  /** Set for a command that a hook reported. Such a file is no transcript, and may speak of many sessions. */
  reportedFor?: SessionName;
}

/** Later news of a command in the same source. Fields that are left out keep their value. */
export interface Outcome extends CommandResult {
  kind: "outcome";
  call: string;
  command?: string;
  cwd?: string;
  /** `printed` follows what the command printed before, instead of replacing it. */
  continues?: boolean;
}

export interface Edit extends Happening {
  kind: "edit";
  path: string;
  /** The change, as the hunks of a unified diff, each from its `@@` line on. See `Reading.wantsDetails`. */
  diff?: string;
}

/** One request to a model. A later one in the same file with the same `key` replaces it. */
export interface ModelCall extends Happening {
  kind: "call";
  /** Empty if the agent does not say. */
  model: string;
  /** Tokens, each absent if unknown. `input` leaves out the cached ones, and `output` includes reasoning. */
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** The user took back what this file has given so far at positions from `from` up to, but not including, `until`. */
export interface Undo {
  kind: "undo";
  from: number;
  until?: number;
  /** The opposite: those events stand again. */
  isRedo?: boolean;
}

/** Facts that a file other than the transcript holds about a session. Later ones win, field by field. */
export interface Label {
  kind: "label";
  /** The session's id, or an alias of it. */
  session: string;
  name?: string;
  title?: string;
  dir?: string;
}

/** Another name by which a label may refer to this file's session, such as the id of one of its records. */
export interface Alias {
  kind: "alias";
  name: string;
}

/** What one transcript says of its session. Readers fill it in as they go. */
export interface Facts {
  /** For a subagent, the id of the session that it worked for. */
  session?: string;
  subagent?: boolean;
  dir?: string;
  branch?: string;
  /** The address of the repository's remote, as the agent recorded it. */
  remote?: string;
  /** A conflict copy, or one that was set aside. The agent does not resume from it. */
  stray?: boolean;
  /** The items of the agent's own to-do list that are not done, as it last wrote it. */
  todos?: string[];
  /** The `time` of the plan that the user last approved. */
  approvedPlan?: number;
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

export function hasFailed({ status }: { status: string | null }): boolean {
  return status === "failed" || status === "killed";
}

/** The subcommands of git that make commits. */
export const COMMIT_VERBS: RegExp = /commit|cherry-pick|revert/;
const COMMIT_VERB_AS_WORD = new RegExp(String.raw`\b(?:${COMMIT_VERBS.source})\b`);

/** Only the output of such commands is worth reading for `commitsIn`. */
export function mayCommit(command: string): boolean {
  return command.includes("git") && COMMIT_VERB_AS_WORD.test(command);
}

/** The commits that git announced in a command's output, as `[main 1a2b3c4] subject`. */
export function commitsIn(output: string): string | undefined {
  return Array.from(output.matchAll(/^\[[^\]\n]{1,300} ([0-9a-f]{7,40})\] /gm), (found) => found[1]).join(" ") ||
    undefined;
}
