import type { JsonObject } from "../core/json.ts";
import type { ProcessTable } from "../core/process_table.ts";
import type { Session, SessionName } from "../core/session.ts";

export const STATES = ["waiting", "busy", "idle"] as const;

/** The two usual reasons to wait, in Claude Code's words. */
export const PERMISSION: string = "permission prompt";
export const INPUT: string = "input needed";

/** What an open session is doing. Each part is absent if the agent leaves no sure sign of it. */
export interface Activity {
  state?: typeof STATES[number];
  /** When it entered that state. */
  since?: number;
  /** Why it is `waiting`. */
  waitingFor?: string;
}

export interface OpenSession extends Activity {
  id: string;
  /** The process that shows it to the user. */
  pid?: number;
  /** Lets a session be listed before it has a transcript. */
  dir?: string;
  headless?: boolean;
  /** The question or command that waits for an answer. */
  pending?: string;
}

/** A question to the user, as a hook saw it. No agent has a hook for the answer. */
export interface Request {
  waitingFor: string;
  pending?: string;
  /** The fingerprint of the command that would run. */
  command?: number;
  /** The subagent that asks. */
  asker?: string;
  /** Nothing will show that it was answered, so the session's state is unknown for now. */
  isOpaque?: boolean;
}

/** What a session's latest hook saw. */
export interface HookNote extends SessionName {
  home: string;
  dir: string;
  transcript?: string;
  event: "start" | "prompt" | "request";
  time: number;
  request?: Request;
  /** The agent's process, and what tells it from others with the same number. */
  pid: number;
  startTicks?: string;
  machine: string;
  /** The process that showed the session at its last prompt. A server may run the hooks in its place. */
  client?: number;
}

/** Where to look for open sessions. `notes` are those of this home whose process still runs, oldest first. */
export interface Lookout {
  home: string;
  notes: HookNote[];
  processes: ProcessTable;
}

export interface OpenSigns {
  /** The sessions that are open on this machine right now. The cost must not grow with the closed ones. */
  sessions(lookout: Lookout): OpenSession[];
  /** For an agent that leaves a surer sign beside each transcript. */
  session?(id: string, lookout: Lookout): OpenSession | undefined;
  /** Some open sessions leave no sign, such as those that no hook saw. */
  isPartial?: boolean;
  /** The reason that a hook gives for a session that a signal ended, if a deliberate exit gives another. */
  signalReason?: string;
  /** The question or command of a waiting session, where `sessions` would take too long to find it. */
  pending?(session: Session, waitingFor: string | undefined): string | undefined;
  /** The request in a hook's payload, if it holds one. */
  request?(payload: JsonObject): Request & { session: string } | undefined;
}
