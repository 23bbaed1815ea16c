/**
 * Runs `step`, which renames the file `replacement` over the history file. `step` is passed a function, `settle`, that
 * waits for any shells which are still using the old file.
 */
export type Swap = (replacement: string, step: (settle: () => Promise<void>) => Promise<boolean>) => Promise<boolean>;

/** What goes before and after the body of an entry with this time. */
export type Framing = (time: number) => [string, string];

/** How one shell stores history. `text` is the file as `byteText` gives it, and ends with a newline. */
export interface HistoryFormat {
  defaultPath(): string;
  /** Calls `found` with the offsets of each entry and of its body, which is the command without the final newline. */
  scan(text: string, found: (start: number, bodyStart: number, bodyEnd: number, end: number) => void): void;
  /** Finds the seconds in an entry, and with the flags `gm`, in every entry. */
  timePattern: RegExp;
  /** Encodes a command for the file. `options` are those of the shell's `ShellNote`. */
  body(command: string, options: string[]): Uint8Array;
  /** Other encodings in which the file may have the command, such as the one that agent-history wrote. */
  otherBodies(command: string): Uint8Array[];
  /** How entries must look at one end of this file. */
  framing(text: string, end: "oldest" | "newest", options: string[]): Framing;
  /** What must follow the file so that its last entry does not run into the next. */
  closing?(text: string): string;
  /** Runs `action` under the locks that the shell takes. */
  guard<T>(path: string, action: (swap: Swap) => Promise<T>): Promise<T>;
}

const singleBytes = new TextDecoder("latin1");

/** Decodes each byte as one character, so that offsets in the text are offsets in the file, whatever its encoding. */
export function byteText(bytes: Uint8Array): string {
  return singleBytes.decode(bytes);
}
