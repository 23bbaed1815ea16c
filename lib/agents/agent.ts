import { UserError } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import type { HookDialect } from "./hook_event.ts";
import type { Source } from "./source.ts";

/** What an agent needs to know of a session to find, keep or resume it. */
export interface SessionRef {
  id: string;
  home: string;
  dir?: string;
  /** The newest transcript of the main conversation. */
  transcript?: string;
  /** Whether the agent's home variable was set, if a hook or `xs` saw it. */
  homeWasSet?: boolean;
  /** The user chose `dir` in place of the directory that the agent recorded. */
  moved?: boolean;
}

/** A program to run in the user's shell. A variable whose value is null must be unset. */
export interface Launch {
  argv: string[];
  env: Record<string, string | null>;
  /** Runs first, with the same variables, and must succeed. */
  before?: string[];
}

/** Everything that is particular to one coding agent. Code outside `lib/agents/` knows agents only through this. */
export interface Agent extends Source {
  /** The product's name, for messages. */
  label: string;
  /** Ids that begin with a clock differ at their end. */
  hashFrom: "start" | "end";
  /** The variable that selects the home, for agents that have one. */
  homeVariable?: string;
  /** The home used when nothing selects another. */
  defaultHome(): string;
  /** The home of an agent that was started with this process's environment. */
  activeHome(): string;
  /** The variable names the home's parent, so the parent's name tells accounts apart. */
  hasFixedHomeName?: boolean;
  /** The homes to read, whether or not they exist. `known` are those named by stored rows. */
  homes(known: string[]): string[];
  /** Files in a home that change whenever the user types into any session. */
  activityFiles?(home: string): string[];
  /** The session that started this process, if the agent exports its id. */
  currentSession?(): string | undefined;
  /** The sessions that are open right now, if the agent leaves a sign of that. */
  liveSessions?(home: string): string[];
  /** Takes the place of `liveSessions` for an agent that leaves the sign beside each transcript. */
  isOpen?(session: SessionRef): boolean;
  /** Throws a `UserError` if this session cannot be resumed safely. */
  resume(session: SessionRef, flags: string[]): Launch;
  /** Opens a new interactive session with a first prompt. */
  start?(prompt: string, flags: string[]): Launch;
  /** The folder in which the agent finds the user's skills. */
  skillsDir?(home: string): string;
  /** The agents in whose default home it finds skills too. A skill in two of its folders would show twice. */
  alsoReadsSkillsOf?: string[];
  /** Whether xmarks is enabled in this home as a plugin, which brings the hooks and skills. */
  hasPlugin?(home: string): boolean;
  hooks?: HookDialect;
  keeping?: Keeping;
  /** One question to a small model under this home's account, without tools, hooks or a saved session. */
  asking?: Asking;
}

/** Every file that a resume needs, as paths relative to the home. Files of other sessions come in `ancestors`. */
export interface KeptFiles {
  own: string[];
  ancestors?: string[];
}

/** How to save a session and bring it back. */
export interface Keeping {
  /** `transcripts` are those of the main conversation, as the index knows them. */
  files(session: SessionRef & { transcripts: string[] }): KeptFiles | Promise<KeptFiles>;
  /** True for the files that hold conversation: the agent's reader gets these from a kept copy. */
  isTranscript(path: string): boolean;
  /** For a file that the agent has compressed: the path and bytes of its plain form, which is what is kept. */
  unpack?(home: string, path: string): { path: string; content(): AsyncIterable<Uint8Array> } | undefined;
  /** False for any relative path that cannot be part of this session, such as a settings file in a bundle. */
  accepts(path: string, sessionId: string): boolean;
  /** How long the agent keeps an idle session. Absent for agents that never delete. */
  retention?(home: string): Retention;
  /** For agents that keep sessions in a database: `files` then names a file that is not on disk, and this is its text. */
  dump?(session: SessionRef): Promise<string>;
  /** A dump as the texts that `load` takes, in order. */
  pieces?(dump: string): string[];
  /** Puts one of these, now in `file`, back into the database. */
  load?(session: SessionRef, file: string): Launch;
  /** Where a kept file must go for the session to resume in `session.dir`, if that depends on the directory. */
  place?(path: string, session: SessionRef): string;
}

export interface Retention {
  days: number;
  /** Shorter than the agent's default, or set by an administrator: someone wants sessions to expire. */
  deliberate: boolean;
  /** The agent keeps only so many sessions, so any of them may expire at any time. */
  byCount?: boolean;
}

export interface Question {
  instructions: string;
  model: string;
  /** The JSON schema of the answer. */
  schema: JsonObject;
}

/** Where a session's requests go: to which server, and with whose credentials. */
export interface Route {
  /** The same for two processes whose variables and settings choose the same. It reveals no key. */
  fingerprint: number;
  /** Why a call of ours could not go the same way, if that is so. */
  obstacle?: string;
}

export interface Asking {
  /** The route of a call from this process. In a hook, it also looks at how the session itself was started. */
  route(session: Pick<SessionRef, "home" | "dir">, inHook: boolean): Route;
  /** The program reads the text to work on from stdin. */
  command(session: SessionRef, question: Question): Launch;
  /** Throws if the program's output reports a failure or holds no answer. */
  answer(stdout: string): JsonObject;
}

/** A model call that could not go where the session's own requests went. Nothing is broken. */
export class CallNotMade extends UserError {}
