// Turns the place of a hit into text that can be shown.
import { literalPattern } from "../../core/pattern.ts";
import { maskedPart } from "../../core/secrets/mask.ts";
import { runFinder, wordsOfRun } from "../../core/words/split.ts";
import type { Index } from "../db/database.ts";
import type { BlockText } from "../words/blocks.ts";
import { pathOfLog } from "../words/due_blocks.ts";
import type { RankedPlace } from "../words/schema.ts";

/** Where a hit is. */
export interface Spot {
  place: RankedPlace;
  /** An event's id, or the number of a text in `block`. */
  source: number;
  block?: { name: string; texts: string | null };
  /** Where the passage starts in its text. */
  offset: number;
  /** The hit is this quoted phrase, wherever it is in the text. */
  phrase?: string;
}

/** A hit with the text around it, masked. */
export interface Passage {
  place: RankedPlace;
  /** The id of its step in the conversation, unless it is in notes or a log. */
  id?: number;
  /** 0 for notes. */
  time: number;
  text: string;
  /** The offset in `text` of the most important word. */
  focus: number;
  /** The words and the phrase of the query that it contains. */
  words: string[];
  /** The user took this turn back. */
  undone?: boolean;
  /** For `output`, the command that printed it. */
  command?: string;
  /** For `logs`, the log's path. */
  log?: string;
}

const BEFORE = 100;
const AFTER = 500;
const COMMAND_LENGTH = 300;
const PLAIN_WORD = /^[a-z]+$/;
const CUT = "...";

/**
 * The masked text around a hit. Undefined if the hit is gone or was inside a secret. `worth` maps each word that was
 * searched for to its weight.
 */
export function passageAt(index: Index, spot: Spot, worth: Map<string, number>): Passage | undefined {
  const source = sourceOf(index, spot);
  if (!source) return undefined;
  const phrase = spot.phrase === undefined ? undefined : literalPattern([spot.phrase]);
  const offset = Math.max(0, phrase?.locate(source.text) ?? spot.offset);
  const text = excerpt(source.text, offset, AFTER + (spot.phrase?.length ?? 0));
  const words = new Set<string>();
  let [focus, most] = [-1, 0];
  const finder = runFinder();
  for (let found; (found = finder.exec(text));) {
    const [run, index] = [found[0], found.index];
    // Most runs are one word in lower case, and need not be taken apart.
    if (!worth.has(run) && PLAIN_WORD.test(run)) continue;
    const { parts, whole } = wordsOfRun(run);
    for (const word of whole ? [whole, ...parts] : parts) {
      if (!worth.has(word)) continue;
      words.add(word);
      if (worth.get(word)! > most) [focus, most] = [index + Math.max(0, run.indexOf(word)), worth.get(word)!];
    }
  }
  if (phrase) focus = phrase.locate(text);
  return focus < 0
    ? undefined
    : { ...source, place: spot.place, text, focus, words: [...phrase?.words ?? [], ...words] };
}

function excerpt(text: string, offset: number, length: number): string {
  const before = offset <= BEFORE ? text.slice(0, offset) : text.slice(offset - BEFORE, offset).replace(/^\S*\s+/, "");
  const start = offset - before.length;
  const isCut = text.length > offset + length;
  const after = text.slice(offset, offset + length);
  const end = offset + (isCut ? after.replace(/\s+\S{0,30}$/, "") : after).length;
  return (start > 0 ? CUT : "") + maskedPart(text, start, end) + (isCut ? CUT : "");
}

function sourceOf(
  index: Index,
  { place, source, block }: Spot,
): Omit<Passage, "place" | "focus" | "words"> | undefined {
  if (block?.texts) {
    const [, , time, text]: BlockText = JSON.parse(block.texts)[source];
    return { time, text, log: place === "logs" ? pathOfLog(block.name) : undefined };
  }
  const isOutput = place === "output";
  const row = index.get<{ time: number; text: string; undone: number; errors?: string | null }>(
    `SELECT time, text, undone ${isOutput ? ", errors FROM commands" : `FROM ${place}`} WHERE id = ?`,
    source,
  );
  if (!row) return undefined;
  const step = { id: source, time: row.time, undone: row.undone > 0 || undefined };
  return isOutput
    ? { ...step, text: row.errors ?? "", command: excerpt(row.text, 0, COMMAND_LENGTH) }
    : { ...step, text: row.text };
}
