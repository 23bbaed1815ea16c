// An output may be larger than memory, so it is handled in blocks. A block holds whole lines, without the last newline.
import { asDisplayed } from "../../agents/shared/printed_errors.ts";
import { findSecrets, maskSpans } from "../../core/secrets/mask.ts";
import type { Span } from "../../core/secrets/span.ts";
import { clip, plural } from "../../core/text.ts";
import { secretsInDiff } from "./diff_secrets.ts";
import type { DetailedKind } from "./read.ts";

const BLOCK_LENGTH = 1_000_000;
/** A longer line is split between blocks. */
const LONGEST_LINE = 32_000_000;
/** A secret and the context that identifies it fit within this many characters. Private keys are the longest. */
const REACH = 16_000;
/** The same limit for all other secrets. Masking is slow, so this one is used where there is no private key. */
const USUAL_REACH = 4500;
/** How much of a long output is kept. The end gets more room, since it usually says more. */
const [HEAD, TAIL] = [{ lines: 15, length: 2000 }, { lines: 25, length: 4000 }];
/** An output is shortened only if that leaves out at least this much. */
const LEAST_CUT = { lines: 5, length: 1000 };

/**
 * Regroups the pieces of an output or a diff into unmasked blocks. Output is cleaned up as a terminal would show it.
 */
export function* blocksOf(kind: DetailedKind, pieces: Iterable<string>): Generator<string> {
  const tidy = (block: string): string => kind === "command" ? asDisplayed(block) : block;
  let rest = "";
  for (const piece of pieces) {
    rest += piece;
    while (rest.length > BLOCK_LENGTH) {
      const end = rest.indexOf("\n", BLOCK_LENGTH);
      if (end < 0 && rest.length <= LONGEST_LINE) break;
      yield tidy(end < 0 ? rest : rest.slice(0, end));
      rest = end < 0 ? "" : rest.slice(end + 1);
    }
  }
  const last = tidy(rest).trimEnd();
  if (last) yield last;
}

/** Masks each block, also where a secret begins in the one before or ends in the next. */
export function* maskedBlocks(kind: DetailedKind, blocks: Iterable<string>): Generator<string> {
  const find = kind === "edit" ? secretsInDiff : findSecrets;
  let before = "";
  let held: string | undefined;
  for (const next of blocks) {
    if (held !== undefined) {
      yield maskedBetween(before, held, `\n${next.slice(0, REACH)}`, find);
      before = `${held.slice(-REACH)}\n`;
    }
    held = next;
  }
  if (held !== undefined) yield maskedBetween(before, held, "", find);
}

/** An output as one masked block, without its middle if it is long. */
export function* shortenedOutput(blocks: Iterable<string>): Generator<string> {
  let [start, end, length, lines] = ["", "", -1, 0];
  for (const block of blocks) {
    if (start.length < HEAD.length + REACH) {
      start = (lines > 0 ? `${start}\n${block}` : block).slice(0, HEAD.length + REACH);
    }
    end = `${end}\n${block}`.slice(-TAIL.length - REACH);
    length += block.length + 1;
    lines += countLines(block);
  }
  if (lines === 0) return;
  const isShort = lines < HEAD.lines + TAIL.lines + LEAST_CUT.lines &&
    length < HEAD.length + TAIL.length + LEAST_CUT.length;
  if (isShort) return yield maskedBetween("", start, "");

  const head = clip(start, HEAD.length).split("\n", HEAD.lines).join("\n");
  const tail = end.slice(-Math.min(TAIL.length, length - head.length)).replace(/^[\udc00-\udfff]/, "")
    .split("\n").slice(-TAIL.lines).join("\n");
  const [afterHead, beforeTail] = [start.slice(head.length), end.slice(0, end.length - tail.length)];
  const leftOut = afterHead.startsWith("\n") && beforeTail.endsWith("\n")
    ? plural(lines - countLines(head) - countLines(tail), "line")
    : plural(length - head.length - tail.length, "character");
  yield [maskedBetween("", head, afterHead), `[... ${leftOut} left out ...]`, maskedBetween(beforeTail, tail, "")]
    .join("\n");
}

function countLines(text: string): number {
  let lines = 1;
  for (let at = -1; (at = text.indexOf("\n", at + 1)) >= 0;) lines++;
  return lines;
}

/** The text, masked as it would be if it had not been cut from what is before and after it. */
function maskedBetween(before: string, text: string, after: string, find = findSecrets): string {
  if (![before, text, after].some((part) => part.includes("PRIVATE KEY"))) {
    [before, after] = [before.slice(-USUAL_REACH), after.slice(0, USUAL_REACH)];
  }
  const within = ({ start, end }: Span): Span => ({
    start: Math.max(0, start - before.length),
    end: Math.min(text.length, end - before.length),
  });
  return maskSpans(text, find(before + text + after).map(within).filter(({ start, end }) => start < end));
}
