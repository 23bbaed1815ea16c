// What the last sync saw on this machine. With it, a sync can tell what has changed since, and need not read the rest.
// It holds no text of any conversation, note or log.
import { writeAtomic } from "../core/files.ts";
import { stampAt } from "../core/stamps.ts";
import type { Stamps } from "./marks.ts";
import { readState, syncDir } from "./state_files.ts";

const FILE = "ledger.json";

/** One file of a session. */
export interface FileState {
  /** What follows the first line, where the agent changes that line itself. */
  body?: { size: number; hash: string };
  /** See `portableName`. */
  name: string;
  size: number;
  hash: string;
  /** It holds conversation, rather than being a side file. */
  isTranscript: boolean;
}

export interface Entry {
  stamps: Stamps;
  /** This is equal on two machines that have the same version of the session. */
  digest: number;
  /** A digest of everything that the entry was made from. If it is unchanged, so is the entry. */
  seen?: number;
  hadRow?: boolean;
  /** The session's files. Absent while this machine has none. */
  files?: FileState[];
  /** The paths on disk that the files were read from, and a stamp of those paths. */
  paths?: string[];
  pathStamp?: number;
  /** The agent's home and its time of birth, if the agent had the files. */
  home?: [path: string, born: number];
  /** The time of the last message in the files. */
  updated?: number;
  /** The files are gone because the user removed the session, or because it expired or was pruned. */
  loss?: "removed" | "expired";
  /** The names of single files that have gone. They are not fetched again. */
  dropped?: string[];
  /**
   * Each is an edit that the user made to a transcript, as `TIME HASH`. Our files include the `edits`, and `knownEdits`
   * were made on any machine.
   */
  edits?: string[];
  knownEdits?: string[];
  /** xmarks itself is replacing the files, so their next change is no edit. */
  isChanging?: boolean;
  /** Some of the conversation came from another machine. */
  isReceived?: boolean;
  /** Each item stands for our digest together with another machine's, whose version is known to add nothing to ours. */
  settled?: number[];
}

export interface LogEntry {
  stamp: number;
  hash: string;
  /** When the log was first written. */
  began: number;
  sessions: string[];
}

export class Ledger {
  /** By the key of each session. */
  sessions: Record<string, Entry> = {};
  /** By the path of each handoff log. */
  logs: Record<string, LogEntry> = {};
  /** The hash of every log that was ever here, with those of its earlier states. */
  logVersions: Record<string, string[]> = {};
  /** The path of sessions.jsonl at the last sync, and the names that its rows gave to other machines. */
  rowsFile?: string;
  labels?: string;
  #isChanged = false;
  readonly #isDry: boolean;

  constructor(isDry: boolean) {
    this.#isDry = isDry;
    Object.assign(this, readState(FILE));
  }

  touch(): void {
    this.#isChanged = true;
  }

  /** The caller holds the lock of the sync. */
  save(): void {
    if (!this.#isChanged || this.#isDry) return;
    writeAtomic(`${syncDir()}/${FILE}`, `${JSON.stringify(this)}\n`);
    this.#isChanged = false;
  }
}

export function stampOfLedger(): number {
  return stampAt(`${syncDir()}/${FILE}`);
}
