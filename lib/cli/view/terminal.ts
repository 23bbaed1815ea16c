import {
  bold,
  cyan,
  dim,
  getColorEnabled,
  green,
  inverse,
  italic,
  red,
  setColorEnabled,
  strikethrough,
  underline,
  yellow,
} from "@std/fmt/colors";
import { toBytes, toText, writeAll } from "../../core/files.ts";
import { env, isWindows } from "../../core/paths.ts";
import { findProgram } from "../../core/processes.ts";
import { cleanBlock, jsonLine } from "./clean.ts";
import { wrapWords } from "./width.ts";

// Import the colours from here. A module that is loaded on demand would get its own copy of the colour switch.
export { bold, cyan, dim, getColorEnabled, green, inverse, italic, red, strikethrough, underline, yellow };

let onTerminal: boolean;
setOnTerminal(Deno.stdout.isTerminal());

function setOnTerminal(value: boolean): void {
  onTerminal = value;
  setColorEnabled(onTerminal && !env("NO_COLOR") && env("TERM") !== "dumb");
}

/** Renders with a terminal's colours and size, for text that reaches one by way of stderr or fzf. */
export function forTerminal<T>(render: () => T): T {
  const before = onTerminal;
  setOnTerminal(true);
  try {
    return render();
  } finally {
    setOnTerminal(before);
  }
}

/** False when the output goes to a pipe or file, whose layout scripts rely on. */
export function isOnTerminal(): boolean {
  return onTerminal;
}

/** Infinite when the output goes to a pipe or file. */
export function terminalSize(): { columns: number; rows: number } {
  try {
    const size = onTerminal ? Deno.consoleSize() : undefined;
    if (size?.columns) return size;
  } catch {
    // A terminal that tells no size is treated like a pipe.
  }
  return { columns: Infinity, rows: Infinity };
}

/** Infinity when the output goes to a pipe or file. */
export function terminalWidth(): number {
  return terminalSize().columns;
}

/** Writes to stdout. If the reader has exited, as `head` does, the program ends quietly. */
export function print(text: string | Uint8Array): void {
  try {
    writeAll(Deno.stdout, text);
  } catch (error) {
    if (error instanceof Deno.errors.BrokenPipe) Deno.exit(0);
    throw error;
  }
}

/** A message made safe, and on a terminal broken between words. */
function fitted(message: string): string {
  return onTerminal ? wrapWords(cleanBlock(message), terminalWidth()) : cleanBlock(message);
}

/** Writes a message for a person to stdout. */
export function say(message: string): void {
  print(`${fitted(message)}\n`);
}

/** Writes a message to stderr. */
export function tell(message: string): void {
  try {
    writeAll(Deno.stderr, `${Deno.stderr.isTerminal() ? forTerminal(() => fitted(message)) : cleanBlock(message)}\n`);
  } catch {
    // There is nowhere left to report this.
  }
}

/**
 * Prints text, on a terminal through PAGER or else `less -FRX`. Each part of `more` is read when the pager wants it.
 */
export async function page(text: string, more: AsyncIterable<string> | string[] = []): Promise<void> {
  const pager = onTerminal ? Deno.env.get("PAGER") ?? defaultPager(text) : "";
  if (pager === "" || pager === "cat") {
    print(text);
    for await (const part of more) print(part);
    return;
  }
  const child = new Deno.Command(isWindows ? "cmd" : "/bin/sh", {
    // The shell gives 127 for a pager that is not installed.
    args: isWindows ? ["/c", pager] : ["-c", `trap : INT\n${pager}\n[ $? -ne 127 ] || exec cat`],
    env: { LESS: env("LESS") ?? "FRX" },
    stdin: "piped",
  }).spawn();
  // Ctrl+C is left to the pager. If we exited first, the terminal would stay in the pager's mode.
  Deno.addSignalListener("SIGINT", () => {});
  const input = child.stdin.getWriter();
  const isTaken = (part: string): Promise<boolean> => input.write(toBytes(part)).then(() => true, () => false);
  try {
    if (!await isTaken(text)) return;
    for await (const part of more) if (!await isTaken(part)) return;
  } finally {
    await input.close().catch(() => {});
    await child.status;
  }
}

function defaultPager(text: string): string {
  const { rows } = terminalSize();
  return text.split("\n", Math.min(rows + 1, 10_000)).length > rows && findProgram("less") ? "less -FRX" : "";
}

/** Asks on stdout and reads the answer from stdin, which may be a pipe. */
export function confirm(question: string): boolean {
  return answersYes(fitted(`${question} [y/N] `), print);
}

/** Like `confirm`, for a command whose stdout the shell function captures. */
export function confirmOnStderr(question: string): boolean {
  return answersYes(`${question} [y/N] `, (text) => writeAll(Deno.stderr, text));
}

/** No answer means no. */
function answersYes(prompt: string, write: (text: string) => void): boolean {
  write(prompt);
  const answer = readLine();
  if (!Deno.stdin.isTerminal()) write("\n");
  return /^y(es)?$/i.test(answer.trim());
}

/** One line from stdin, and nothing beyond it. */
export function readLine(): string {
  const bytes = [];
  for (const byte = new Uint8Array(1); Deno.stdin.readSync(byte) && byte[0] !== 10;) bytes.push(byte[0]);
  return toText(Uint8Array.from(bytes));
}

/**
 * Prints one object per line. A program that reads them cannot see that there are more, so `capNote` goes to stderr.
 */
export function printJson(rows: unknown[], capNote: string | false): void {
  print(rows.map(jsonLine).join(""));
  if (capNote) tell(capNote);
}
