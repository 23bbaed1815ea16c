import type { Facts, SessionEvent } from "./events.ts";
import type { IsNoDetail, Sought } from "./shared/sought.ts";

/** Something to watch for changes. It is stored as JSON between runs. */
export interface Entry {
  /** Unique among all entries, and a path on disk unless there is a `version`. */
  path: string;
  /** A `folder` is listed again when it changes, a `file` is read. Either may be a database. */
  kind: "folder" | "file";
  /** It adds only to commands, replies and edits, so listing sessions need not check it. Children inherit this. */
  detail?: boolean;
  /** The session that it belongs to, if the path tells. */
  session?: string;
  /** For what is not a file, such as one session of a database: changes when its content does. */
  version?: string;
  /** Other files whose changes count as changes of this entry. */
  companions?: string[];
  /** A kept copy, read only while the session has no transcript. Needs `session`. */
  keptFor?: { tool: string; home: string; path: string; born?: number };
  /** For the source's own use, such as telling its kinds of folder apart. */
  role?: string;
}

/** One pass over one file, from where the last pass stopped. */
export interface Reading {
  entry: Entry;
  home: string;
  /** Where to start, and afterwards where to go on. A reader that leaves it at 0 rereads the file on each change. */
  offset: number;
  /** Replaces the bytes at `entry.path`, for kept copies. */
  content?: AsyncIterable<Uint8Array>;
  /** For a kept copy: the text of another of its files, by its original path. */
  keptText?(path: string): Promise<string | undefined>;
  /**
   * Every command's `printed` and every edit's `diff` are wanted. Otherwise no diff is, and a reader may save time by
   * leaving out the output of a command that succeeded, unless `mayHoldErrors` is true of it.
   */
  wantsDetails?: boolean;
  /**
   * Whether an output may be given that could be from any of these commands. An unknown one is empty. Without this, no
   * such output is given.
   */
  allowsOutputOf?: (commands: string[]) => boolean;
  /** Only messages, facts and commits will be used. A reader may save time by leaving out outputs and model calls. */
  skims?: boolean;
  /**
   * A reader that skims may also leave out edits, and commands that make no commit. It sets this each time, because the
   * time of the session's last activity is then unknown until a reply follows.
   */
  hasLeftOutStep?: boolean;
  /** Narrows `wantsDetails`, for readers that can save time by it. */
  sought?: Sought;
  facts: Facts;
  /** The reader's own memory between passes. Keep it small: it is stored as JSON. */
  state: Record<string, unknown>;
  /** Lines that were too long or not JSON. */
  skipped: number;
  /** Grows with each record that an unused session would not have. See `HAS_CONTENT`. */
  substance: number;
  emit(event: SessionEvent): void;
  warn(message: string): void;
}

/** A transcript with this much substance and no event is in a format that its reader does not know. */
export const HAS_CONTENT: number = 20;

/** Where the index gets events from: an agent, what the hooks recorded, or the archive. */
export interface Source {
  /** For an agent, the `tool` of its sessions. */
  name: string;
  /** Raise this when `list` or `read` gives something else for the same files. Only this source is then read again. */
  version: number;
  /** Where to start looking. They need not exist. */
  roots(home: string): Entry[];
  /** The code that is needed only once something has changed. */
  load(): Promise<Reader>;
}

/** Finds a source's files, and turns each into events. */
export interface Reader {
  list(folder: Entry, home: string, warn: (message: string) => void): Promise<Entry[]> | Entry[];
  /** Other files from which `read` may take this transcript's outputs. A search of outputs looks through them too. */
  outputFiles?(transcript: Entry): string[];
  /** Spares a search from reading the files that have its words only elsewhere. */
  isNoDetail?: IsNoDetail;
  /** Throws if the file cannot be read to its end. */
  read(reading: Reading): Promise<void> | void;
}

/** A first pass over a file. */
export function newReading(entry: Entry, home: string, emit: (event: SessionEvent) => void): Reading {
  return {
    entry,
    home,
    offset: 0,
    facts: { session: entry.session },
    state: {},
    skipped: 0,
    substance: 0,
    emit,
    warn() {},
  };
}
