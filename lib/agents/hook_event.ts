import type { JsonObject } from "../core/json.ts";
import type { Actor } from "./events.ts";

interface HookContext {
  session: string;
  home: string;
  /** The session's directory, as well as the hook can tell. */
  dir: string;
  transcript?: string;
  /** A scripted run, if the hook can tell. */
  headless?: boolean;
}

export interface HookCommand {
  call?: string;
  command: string;
  description?: string;
  cwd: string;
  exitCode?: number;
  by: Actor;
  /** It is written for another kind of shell, such as PowerShell. */
  notPosix?: boolean;
  /** Set for a command that goes on in the background. */
  job?: { taskId?: string; output?: string };
  /** The agent's name for the event, which the audit log records. */
  hookName: string;
}

/** Any agent's payload, decoded. */
export type HookEvent =
  /** `fresh` is true for a new or cleared session, which knows nothing yet. */
  | HookContext & { kind: "start"; fresh: boolean }
  | HookContext & { kind: "prompt"; prompt: string }
  /** `more` are the further commands of the same tool call. */
  | HookContext & { kind: "command"; more?: HookCommand[] } & HookCommand
  | HookContext & { kind: "end"; reason: string };

/** One hook to register. */
export interface HookRegistration {
  event: string;
  matcher?: string;
  /** Fields beside the command, such as `async` or `timeout`. */
  options: JsonObject;
}

/** How an agent's hooks are understood, and in which of the known ways they are registered. */
export type HookDialect = JsonHooks | TomlHooks | ScriptHooks;

interface HookLanguage {
  /** Undefined for payloads that do not concern us. */
  decode(payload: JsonObject): HookEvent | undefined;
  /** What a start hook prints to give the model a text. */
  inject(text: string): string;
  /** The file in a home that holds the hooks. */
  settingsFile(home: string): string;
  /** What the user must still do before the hooks run. */
  advice?: string;
  /** The name of a setting in this home that turns all hooks off, if it is set. */
  disabledBy?(home: string): string | undefined;
}

export interface JsonHooks extends HookLanguage {
  /** The `hooks` value that runs `command` for every event we need, with the file's other required keys. */
  settings(command: string): { hooks: Record<string, JsonObject[]> } & JsonObject;
  /** The agent accepts comments in its settings file. */
  allowsComments?: boolean;
  /** A file with events at its top level, each of which replaces that event in `settingsFile`. It need not exist. */
  overridingFile?(home: string): string;
}

export interface TomlHooks extends HookLanguage {
  /** The `[[hooks]]` tables that run `command`, which each has under that key, for every event we need. */
  tables(command: string): JsonObject[];
}

/** For an agent that runs every file of some name or in some folder. `settingsFile` is one of these files. */
export interface ScriptHooks extends HookLanguage {
  /**
   * The text of each file, by its path. Each must mention `xmarks-hook`, and one that starts with `#!` is made
   * executable. `command` runs the hook in a POSIX shell. `program` is its path, which may start with `~/`.
   */
  scripts(home: string, hook: { command: string; program: string }): Record<string, string>;
}

/** The nesting that Claude Code introduced and others follow. */
export function nestedHooks(command: string, registrations: HookRegistration[]): Record<string, JsonObject[]> {
  return Object.fromEntries(registrations.map(({ event, matcher, options }) => [
    event,
    [{ ...(matcher && { matcher }), hooks: [{ type: "command", command, ...options }] }],
  ]));
}

export function additionalContext(text: string): string {
  return JSON.stringify({ hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: text } });
}

/** For a `SessionStart` in the form that Claude Code introduced: true unless the session is resumed or compacted. */
export function isFresh({ source }: JsonObject): boolean {
  return source === "startup" || source === "clear";
}
