import { UserError } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import type { Session } from "../core/session.ts";
import type { HookDialect } from "./hook_event.ts";
import type { McpClient } from "./mcp_client.ts";
import type { OpenSigns } from "./open_signs.ts";
import type { Reader, Source } from "./source.ts";

/** A program to run in the user's shell. A variable whose value is null must be unset. */
export interface Launch {
  argv: string[];
  env: Record<string, string | null>;
  /** Runs first, with the same variables, and must succeed. */
  before?: string[];
  /** What the user must do in the program to reach the session. */
  advice?: string;
}

/** Where an agent keeps its files. `~` stands for the user's home directory. */
export interface HomeRules {
  /** The home when no variable selects another. */
  usual: string;
  /** The first of these that is set selects a home: the folder that it names, or the one `below` that. */
  variables?: { name: string; below?: string }[];
  /** While a variable selects a home, the usual one and its further accounts are not shown. */
  variableHidesUsual?: boolean;
  /** Folders such as `~/.claude-work` beside the usual home are further accounts if they hold this. */
  accountMarker?: string;
  /** A further account is named after the folder above its home, because every home has the same name. */
  accountIsParent?: boolean;
  /** The home that the agent uses inside its own sandbox. It is read, but setup leaves it alone. */
  sandbox?: string;
  /** Homes that earlier releases used by default. They are read if they exist, but setup leaves them alone. */
  earlier?: string[];
  /** A variable of ours, written like PATH, that lists the only homes to read. */
  listVariable?: string;
}

/** The little that every command knows of every agent, present or not. */
export interface AgentProfile extends Source {
  /** The product's name, for messages. */
  label: string;
  /** Ids that begin with a clock differ at their end. */
  hashFrom: "start" | "end";
  homes: HomeRules;
  /** Files in a home that change whenever the user types into any session. */
  activityFiles?(home: string): string[];
  /** The variables in which the agent tells its commands the id of their session. */
  sessionVariables?: string[];
  /** For an agent that has none of those: a variable that only shows that a command runs inside it. */
  presenceVariable?: string;
  /** How long the agent keeps an idle session. Absent for agents that never delete. */
  retention?(home: string): Retention;
  /** True for a file, by its path in the home, that the agent deletes after a while although it keeps the session. */
  sweeps?(path: string): boolean;
  /** Set exactly when the agent has no `keeping`. */
  cannotBeKept?: boolean;
  /** Loads the rest of the agent's code. */
  load(): Promise<Agent>;
}

/** Everything that is particular to one coding agent. Code outside `lib/agents/` knows agents only through this. */
export interface Agent extends AgentProfile, Reader {
  /** Throws a `UserError` if this session cannot be resumed safely. */
  resume(session: Session, flags: string[]): Launch;
  /** Runs before a resume. Brings a session to where the installed client finds it, and gives its transcript there. */
  prepareResume?(session: Session): Promise<string>;
  /** Opens a new interactive session with a first prompt. */
  start?(prompt: string, flags: string[]): Launch;
  /** The folder in which the agent finds the user's skills. */
  skillsDir?(home: string): string;
  /** The agents in whose default home it finds skills too. A skill in two of its folders would show twice. */
  alsoReadsSkillsOf?: string[];
  /** Whether xmarks is enabled in this home as a plugin, which brings the hooks, skills and MCP server. */
  hasPlugin?(home: string): boolean;
  /** How to tell which sessions are open, and what they are doing. It must also be in `open_registry.ts`. */
  open?: OpenSigns;
  hooks?: HookDialect;
  mcp?: McpClient;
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
  files(session: Session, transcripts: string[]): KeptFiles | Promise<KeptFiles>;
  /** True for the files that hold conversation: the agent's reader gets these from a kept copy. */
  isTranscript(path: string): boolean;
  /** The agent writes a transcript anew each time, so a later state does not begin with an earlier one. */
  rewrites?: boolean;
  /** The agent changes a transcript's first line, as for a new title. Only a change below that line is the user's. */
  rewritesFirstLine?: boolean;
  /** For a file that the agent has compressed: the path and bytes of its plain form, which is what is kept. */
  unpack?(home: string, path: string): { path: string; content(): AsyncIterable<Uint8Array> } | undefined;
  /** False for any relative path that cannot be part of this session, such as a settings file in a bundle. */
  accepts(path: string, sessionId: string): boolean;
  /**
   * For an export: gives a function that is shown each line of a transcript with its masked form, and returns the
   * line to write, if any. Without it, the masked line is written.
   */
  lineMender?(): (line: string, masked: string) => string | undefined;
  /**
   * A line of a transcript as it reads in a copy that has the id `to`. It must keep its length. Without this, each JSON
   * string that is the id is replaced.
   */
  renamed?(line: string, from: string, to: string): string;
  /**
   * For agents that keep sessions in a database: `files` then names a file that is not on disk, and this is its text.
   */
  dump?(session: Session): Promise<string>;
  /** A dump as the texts that `load` takes, in order. */
  pieces?(dump: string): string[];
  /** Puts one of these, now in `file`, back into the database. */
  load?(session: Session, file: string): Launch;
  /** In place of `pieces` and `load`, for an agent that has no import: stores a dump, and gives its transcript. */
  store?(session: Session, dump: string): Promise<string>;
  /** Makes room for an earlier copy, in a database that takes no dump of a session that it has. */
  unload?(session: Session): Promise<void>;
  /** Where a kept file must go for the session to resume in `session.dir`, if that depends on the directory. */
  place?(path: string, session: Session): string;
  /** Mends what restored files say of their own place, which may have been another machine's. */
  placed?(session: Session): void;
  /** Where a kept file is on disk, for an agent that can be told to store sessions outside its home. */
  locate?(path: string, session: Session): string;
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
  /** Absent unless the user chose one. */
  model?: string;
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
  /** The names of the models that are this agent's. Absent for the agent that takes all others. */
  models?: RegExp;
  /** What a call costs, in words. With this, no call is made unasked until setup has told the user. */
  cost?: string;
  /** The route of a call from this process. In a hook, it also looks at how the session itself was started. */
  route(session: Pick<Session, "home" | "dir" | "transcript">, inHook: boolean): Promise<Route>;
  /** The program reads the text to work on from stdin. It runs in `folder`, which is empty and may be written. */
  command(session: Session, question: Question, folder: string): Launch | Promise<Launch>;
  /** Throws if the program's output reports a failure or holds no answer. */
  answer(stdout: string): JsonObject;
}

/** A model call that could not go where the session's own requests went. Nothing is broken. */
export class CallNotMade extends UserError {}
