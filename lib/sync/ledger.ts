// What the last sync saw on this machine. It tells later changes from old states, and spares reading what is unchanged.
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
  /** Equal on two machines that have the same of the session. */
  digest: number;
  /** Stands for all that the entry was made from. */
  seen?: number;
  hadRow?: boolean;
  /** Absent while there are none here. */
  files?: FileState[];
  /** Where those came from, and what these paths looked like. */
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
  /** Each edit of a transcript that these files have undergone, as `TIME HASH`, and each that any machine has made. */
  edits?: string[];
  knownEdits?: string[];
  /** xmarks itself is replacing the files, so their next change is no edit. */
  isChanging?: boolean;
  /** Some of the conversation came from another machine. */
  isReceived?: boolean;
  /** Stands for pairs of our digest and another machine's, of which it is known that theirs adds nothing. */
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
  /** Where the rows were, and what other machines were called in them. */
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
