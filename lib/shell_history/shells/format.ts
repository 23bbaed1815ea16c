/**
 * Runs `step`, which puts the file `replacement` in the history file's place.
 * The function that `step` gets waits for the shells that are still at work on the old file.
 */
export type Swap = (replacement: string, step: (settle: () => Promise<void>) => Promise<boolean>) => Promise<boolean>;

/** What goes before and after the body of an entry with this time. */
export type Framing = (time: number) => [string, string];

/** How one shell stores history. `text` is the file as `byteText` gives it, and ends with a newline. */
export interface HistoryFormat {
  defaultPath(): string;
  /** Tells where each entry lies, and within it the body: the command as the file has it, without the final newline. */
  scan(text: string, found: (start: number, bodyStart: number, bodyEnd: number, end: number) => void): void;
  /** Finds the seconds in an entry, and with the flags `gm`, in every entry. */
  timePattern: RegExp;
  /** The body to write. `options` are those that the sourced script saw. */
  body(command: string, options: string[]): Uint8Array;
  /** Other bodies that stand for the command, such as the one that agent-history wrote. */
  otherBodies(command: string): Uint8Array[];
  /** How entries must look at one end of this file. */
  framing(text: string, end: "oldest" | "newest", options: string[]): Framing;
  /** What must follow the file so that its last entry does not run into the next. */
  closing?(text: string): string;
  /** Runs `action` under the locks that the shell takes. */
  guard<T>(path: string, action: (swap: Swap) => Promise<T>): Promise<T>;
}

const singleBytes = new TextDecoder("latin1");

/** One character for each byte, so that places in the text are places in the file, whatever its encoding. */
export function byteText(bytes: Uint8Array): string {
  return singleBytes.decode(bytes);
}
