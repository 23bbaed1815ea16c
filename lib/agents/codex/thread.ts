import { asInteger, asObject, asText, asTime, isObject, type JsonObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import { isToolsOwn } from "../shared/observers.ts";
import type { Reading } from "../source.ts";
import { isPosixShell } from "./shell_calls.ts";

interface State {
  id?: string;
  /** The format up to 0.31, without an envelope or times. */
  bare?: boolean;
  /** A subagent's file starts with a copy of its parent's records, up to this ordinal. */
  ownFrom?: number;
  /** The session whose history an older release copied into this fork. */
  copiedFrom?: string;
  shell?: string;
  turn?: string;
  /** A program started the session. It counts as interactive if a second prompt follows. */
  isHosted?: boolean;
  prompts?: number;
}

/** A fork writes its copied history within this time of its start. Later records are its own. */
const COPY_MILLISECONDS = 1000;

/** Tracks whose records a rollout holds, whether a person or a script drives it, and its directory. */
export class Thread {
  readonly state: State;

  constructor(private readonly reading: Reading) {
    this.state = (reading.state.thread ??= {}) as State;
  }

  /** Handles the file's first line, or a copy of another thread's first line. */
  header(meta: JsonObject, record: JsonObject): void {
    const { facts } = this.reading;
    if (facts.began !== undefined) {
      this.state.copiedFrom = asText(meta.id);
      return;
    }
    const spawn = asObject(asObject(asObject(meta.source).subagent).thread_spawn);
    const own = asText(meta.id) ?? facts.session;
    const root = meta.session_id === own ? undefined : asText(meta.session_id);
    const parent = root ?? asText(meta.parent_thread_id ?? spawn.parent_thread_id);
    const origin = asText(meta.forked_from_id);
    facts.subagent = isObject(meta.source) && ("subagent" in meta.source || parent !== undefined);
    facts.session = facts.subagent ? parent ?? own : own;
    facts.began = asTime(meta.timestamp) ?? asTime(record.timestamp) ?? 0;
    facts.branch = asText(asObject(meta.git).branch);
    facts.remote = asText(asObject(meta.git).repository_url);
    facts.forkedFrom = origin ? [origin] : undefined;
    // A rewind continues the session in a new file, from an earlier point.
    if (!facts.subagent) facts.replacesFrom = asInteger(asObject(meta.history_base).end_ordinal_exclusive);
    const driver = driverOf(meta);
    facts.headless = driver !== "person";
    this.state.isHosted = driver === "host" && !isToolsOwn(asText(meta.cwd) ?? "");
    this.state.id = own;
    this.state.bare = meta === record;
    this.state.ownFrom = asInteger(meta.subagent_history_start_ordinal);
    this.movedTo(asText(meta.cwd));
  }

  movedTo(cwd: string | undefined): void {
    if (cwd) this.reading.facts.dir = portable(cwd);
  }

  /** Takes the directory and the shell from what Codex tells the model of its surroundings. */
  surroundings(text: string): void {
    const context = text.split("<environment_context>")[1];
    if (!context) return;
    this.state.shell = /<shell>(.*)<\/shell>/.exec(context)?.[1] ?? this.state.shell;
    if (this.state.bare) this.movedTo(/(?:<cwd>|Current working directory: )([^<\n]+)/.exec(context)?.[1]);
  }

  /** Takes the turn's id from a record that names it. Some releases number the turns of every session from 0. */
  inTurn({ turn_id }: JsonObject): void {
    if (typeof turn_id === "string" && turn_id.length >= 20) this.state.turn = turn_id;
  }

  /** Notes a prompt. Among Codex's own programs, only the interactive ones give a prompt a client id. */
  prompted(hasClientId: boolean): void {
    this.state.prompts = (this.state.prompts ?? 0) + 1;
    if (this.state.prompts > 1 && (this.state.isHosted || hasClientId)) this.reading.facts.headless = false;
  }

  /** Whether this shell, by default the session's, is one whose commands do not run in bash or zsh. */
  notPosix(shell: string | undefined = this.state.shell): boolean {
    return !isPosixShell(shell, this.reading.facts.dir);
  }

  /**
   * The key of a tool call. A short id gets the session added, since some servers number calls from 1 in every session.
   */
  keyOf(call: string): string {
    return call.length >= 20 ? call : `${this.reading.facts.session} ${call}`;
  }

  isCopyAt(time: number): boolean {
    return this.state.copiedFrom !== undefined && this.#isCopying(time);
  }

  /**
   * The key prefix for a record without an id. It differs between sessions, but is the same for a record and its
   * copies.
   */
  ownerAt(time: number): string {
    const { subagent, replacesFrom, session } = this.reading.facts;
    if (this.isCopyAt(time)) return this.state.copiedFrom!;
    return String(subagent || replacesFrom ? time : session);
  }

  /** The id of the original thread that this one was copied from, or else its own. */
  familyAt(time: number): string {
    const { forkedFrom, session } = this.reading.facts;
    return String(this.state.copiedFrom ?? forkedFrom?.[0] ?? (this.#isCopying(time) ? session : this.state.id));
  }

  #isCopying(time: number): boolean {
    return time - (this.reading.facts.began ?? 0) < COPY_MILLISECONDS;
  }
}

/**
 * Who drives a session. An editor or the terminal means a person. `codex exec`, `codex mcp-server` and Codex's own
 * upkeep are scripts. A "host", such as a program built on an SDK or a scheduled task, may be either.
 */
function driverOf({ source, originator, thread_source }: JsonObject): "person" | "script" | "host" {
  const program = asText(originator) ?? "codex_exec";
  if ("internal" in asObject(source) || thread_source === "memory_consolidation") return "script";
  if (source === "exec" || source === "mcp") return /^codex_(?:exec|cli_rs)$/.test(program) ? "script" : "host";
  return /sdk/i.test(program) || thread_source === "automation" ? "host" : "person";
}
