// Of all that commands print, the index keeps only what tells of errors.
import { maskSecrets } from "../../core/secrets/mask.ts";
import { clip } from "../../core/text.ts";
import { hasFailed, type SessionEvent } from "../events.ts";

const LAST_LINES = 8;
const MOST_ERROR_LINES = 6;
const LINE_LENGTH = 240;
/** A secret that starts in the kept part of a line ends within this many characters. */
const MASKED_LENGTH = 2000;

/** How compilers, test runners and the system begin or mark a complaint. The bare word "error" is not enough. */
const ERROR_SIGN = new RegExp(
  String
    .raw`(?:[Ee]rror|Exception|[Ff]atal|panic|[Ff]ailed)(?:[:\[]| (?:[A-Z]+\d|\(|at |to |with ))|ERR(?:OR|!|_)|FAIL|` +
    String.raw`FATAL|panicked|not found|No such file|[Pp]ermission denied|Connection refused|Segmentation fault`,
  "g",
);
// deno-lint-ignore no-control-regex
const COLOUR_OR_TITLE = /\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;

/** False if the output has no error line. It may still be escaped as JSON. */
export function mayHoldErrors(printed: string): boolean {
  return printed.search(ERROR_SIGN) >= 0;
}

/** The output as a terminal would leave it: without colours and titles, and without the lines that a progress bar overwrote. */
export function asDisplayed(printed: string): string {
  const plain = printed.includes("\x1b") ? printed.replace(COLOUR_OR_TITLE, "") : printed;
  if (!plain.includes("\r")) return plain;
  return plain.split("\n").map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
}

/** Replaces the `printed` of an event by `errors`: its first error lines, and if the command failed, its end. */
export function withErrorsOnly<Event extends SessionEvent>(event: Event): Event {
  if ((event.kind !== "command" && event.kind !== "outcome") || event.printed === undefined) return event;
  const failed = hasFailed(event);
  if (failed || mayHoldErrors(event.printed)) event.errors = errorsIn(event.printed, failed) || undefined;
  event.printed = undefined;
  return event;
}

function errorsIn(printed: string, withEnd: boolean): string {
  // The lines of a private key look harmless without the first.
  const text = (printed.includes("PRIVATE KEY") ? maskSecrets(printed) : printed).trimEnd();
  let end = text.length;
  for (let lines = 0; withEnd && lines < LAST_LINES && end > 0; lines++) end = text.lastIndexOf("\n", end - 1);
  const lines = new Set<string>();
  ERROR_SIGN.lastIndex = 0;
  for (let sign; lines.size < MOST_ERROR_LINES && (sign = ERROR_SIGN.exec(text)) && sign.index < end;) {
    ERROR_SIGN.lastIndex = text.indexOf("\n", sign.index) + 1 || text.length;
    lines.add(text.slice(text.lastIndexOf("\n", sign.index) + 1, ERROR_SIGN.lastIndex));
  }
  const shortened = (lines: string, length: number): string =>
    lines.split("\n").filter((line) => line.trim()).map((line) => clip(line, length)).join("\n");
  const chosen = asDisplayed([...lines, text.slice(end + 1)].join("\n"));
  return shortened(maskSecrets(shortened(chosen, MASKED_LENGTH)), LINE_LENGTH);
}
