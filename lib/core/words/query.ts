import { fold } from "../text.ts";
import { isWeakWord } from "./english.ts";
import { isUnspaced, runFinder, wordsOfRun } from "./split.ts";
import { findTimeHint, type TimeHint } from "./time_hint.ts";

/** One thing to look for. */
export interface Term {
  word: string;
  /** How much it counts. An ordinary word has 1. */
  weight: number;
  /**
   * It is a whole name, such as `ratelimiter`, whose parts are terms too. It adds to a score, but is never required.
   */
  isExtra?: boolean;
  /** If the word is part of a name such as `rateLimiter`, that whole name. */
  partOf?: string;
  /** The word joined to each of its neighbours, so that "log in" also finds "login". */
  joined?: string[];
  /** It also matches any word that starts with it. */
  isUnfinished?: boolean;
}

export interface Query {
  /** The words in the order in which they were typed, followed by the extra terms. */
  terms: Term[];
  /** The quoted phrases, folded. Each must occur word for word. */
  phrases: string[];
  when?: TimeHint;
  /** The query asks only for the time in `when`, as "what did I do yesterday" does. */
  isOnlyTime: boolean;
  /** The query has no stop words, so it is a list of keywords and not a sentence. */
  isKeywords: boolean;
}

const MOST_WORDS = 40;
const WEAK = 0.3;

/** The words of a command line as one query. A word with a space in it was quoted, unless it is the only one. */
export function typedQuery(words: string[]): string {
  const isPhrase = (word: string): boolean => words.length > 1 && /^[^"]*\s[^"]*$/.test(word);
  return words.map((word) => isPhrase(word) ? `"${word}"` : word).join(" ").replace(/\s/g, " ");
}

/** While the user `isTyping`, the last word may be unfinished and the last quote still open. */
export function parseQuery(text: string, isTyping: boolean): Query {
  const quoted = isTyping ? /(?<!\w)["“]([^"“”]+)(?:["”]|$)/g : /(?<!\w)["“]([^"“”]+)["”]/g;
  const phrases = Array.from(text.matchAll(quoted), ([, phrase]) => fold(phrase)).filter((phrase) => phrase.trim());
  const when = findTimeHint(text.replace(quoted, " "));
  const weightOf = (word: string): number => isWeakWord(word) || when?.words.includes(word) ? WEAK : 1;
  const runs = (text.match(runFinder()) ?? []).slice(0, 4 * MOST_WORDS).map(wordsOfRun);
  const words = runs.flatMap(({ parts, whole }) =>
    parts.filter((word, at) => !isEndOfPairs(word, parts[at - 1]))
      .map((word): Term => ({ word, weight: weightOf(word), partOf: whole, isUnfinished: isLoneCharacter(word) }))
  ).slice(0, MOST_WORDS);
  if (isTyping && words.length > 0 && fold(text).endsWith(words.at(-1)!.word)) words.at(-1)!.isUnfinished = true;

  for (const [at, term] of words.entries()) {
    const isLoose = (other?: Term): boolean => other !== undefined && !other.partOf && !isUnspaced(other.word);
    const pairs = [[words[at - 1], term], [term, words[at + 1]]].filter((pair) => pair.every(isLoose));
    term.joined = pairs.map(([first, second]) => first.word + second.word);
  }
  const extras = runs.flatMap(({ whole }) => whole ?? []).slice(0, MOST_WORDS)
    .map((word): Term => ({ word, weight: 1, isExtra: true }));
  const terms = [...words, ...extras].filter(({ word }, at, all) => all.findIndex((term) => term.word === word) === at);
  // Punctuation and stop words are not indexed, so a query that has nothing else is searched for as a phrase.
  const isBare = terms.length === 0 && phrases.length === 0 && text.trim() !== "";
  const isKeywords = runs.every(({ parts }) => parts.length > 0);
  const isOnlyTime = !!when && phrases.length === 0 && words.every(({ weight }) => weight === WEAK) &&
    when.isRelative;
  return { terms, phrases: isBare ? [fold(text.trim())] : phrases, when, isOnlyTime, isKeywords };
}

function isLoneCharacter(word: string): boolean {
  return isUnspaced(word) && [...word].length === 1;
}

/** Whether `word` is the last character of a Chinese word, which the pair `before` it already covers. */
function isEndOfPairs(word: string, before: string | undefined): boolean {
  return isLoneCharacter(word) && before !== undefined && before.endsWith(word);
}
