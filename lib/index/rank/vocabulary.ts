// Finds the words in the index that a term of the query may mean.
import { irregularForms, startsOfForms, stemOfWord } from "../../core/words/english.ts";
import type { Term } from "../../core/words/query.ts";
import { editDistance, withOtherStart } from "../../core/words/spelling.ts";
import { isUnspaced } from "../../core/words/split.ts";
import { synonymsOf } from "../../core/words/synonyms.ts";
import type { Index } from "../db/database.ts";
import { LIST } from "../db/schema.ts";
import type { Passages } from "./passages.ts";

/** A word in the index that counts for a term. */
export interface Variant {
  word: string;
  /** One of `LIKENESS`, or a product of two. */
  likeness: number;
  /** One list for each batch. */
  positions: Int32Array[];
  /** How often it occurs, up to `COMMON`. */
  count: number;
}

export interface FoundTerm extends Term {
  /** The likeliest first. */
  variants: Variant[];
  /** What was typed, if the index has no form of it and other words took its place. */
  mistyped?: string;
}

/** How much a word counts by how it relates to the one that was typed. A "slip" is a typo. */
export const LIKENESS = { same: 1, form: 0.8, twoSlips: 0.7, commonerSpelling: 0.5, related: 0.25 } as const;

const MOST_RELATED_WORDS = 30;
const COMMON = 500;
/** A word that occurs no more often than this may be a typo in the sessions too. */
const RARE = 2;
const LAST_CHARACTER = "char(1114111)";

type Likenesses = [word: string, likeness: number][];

export class Vocabulary {
  constructor(private readonly words: Index, private readonly passages: Passages) {}

  /** Finds the variants of each term. A word that is two words run together becomes two terms. */
  resolve(terms: Term[]): FoundTerm[] {
    const found = terms.map((term): FoundTerm => ({ ...term, variants: this.#occurring(this.#meaningsOf(term)) }));
    const known = new Set(found.flatMap(({ word, variants }) => variants.length > 0 ? word : []));
    const isShort = terms.filter(({ isExtra }) => !isExtra).length <= 2;
    return found.flatMap((term) => {
      const { word, weight, isExtra, partOf = "" } = term;
      if (isExtra) return term.variants.length > 0 ? term : [];
      const isRight = known.has(partOf) || weight < 1 || synonymsOf(word).length > 0;
      return isRight || word.length < 4 || isUnspaced(word) || /^\d/.test(word) ? term : this.#mended(term, isShort);
    });
  }

  #meaningsOf({ word, weight, isExtra, isUnfinished, joined = [] }: Term): Likenesses {
    const forms = this.#formsOf(word, LIKENESS.same);
    if (isExtra) return forms;
    forms.push(...joined.flatMap((whole) => this.#formsOf(whole, LIKENESS.form)));
    if (weight < 1 && !isUnfinished) return forms;
    // Words with a common start are often of one family, in other languages too.
    const family = word.length < 6 || /\d/.test(word) ? word : word.slice(0, Math.max(5, Math.ceil(word.length * 0.7)));
    const longer = isUnfinished || word.length >= 4 ? this.#startingWith(word, 64, MOST_RELATED_WORDS) : [];
    const related = family === word ? [] : this.#startingWith(family, word.length + 4, MOST_RELATED_WORDS);
    return [
      ...forms,
      ...alike(longer, isUnfinished ? LIKENESS.form : LIKENESS.related),
      ...alike(related, LIKENESS.related),
      ...synonymsOf(word).flatMap((synonym) => this.#formsOf(synonym, LIKENESS.related)),
    ];
  }

  #formsOf(word: string, likeness: number): Likenesses {
    const stems = /^[a-z]+$/.test(word) ? new Set([word, ...irregularForms(word)].map(stemOfWord)) : [];
    const forms = [...stems].flatMap((stem) => {
      if (stem.length < 3) return stem;
      return startsOfForms(stem).flatMap((start) => this.#startingWith(start, stem.length + 8))
        .filter((other) => stemOfWord(other) === stem);
    });
    return [[word, likeness], ...alike(forms, likeness * LIKENESS.form)];
  }

  /** Adds the words that the term may be a typo for. `mayBeInside` also looks inside longer words, which is slow. */
  #mended(term: FoundTerm, mayBeInside: boolean): FoundTerm[] {
    const { word, variants } = term;
    const count = variants.reduce((sum, each) => sum + (each.likeness >= LIKENESS.form ? each.count : 0), 0);
    if (count > RARE) return [term];
    const joined = (more: Variant[]): Variant[] => likeliestFirst([...more, ...variants]);
    if (count > 0) {
      const commoner = this.#nearSpellings(word, 1, LIKENESS.commonerSpelling).filter((near) => near.count > 5 * count);
      return [{ ...term, variants: joined(commoner) }];
    }
    // German umlauts are often typed as ae, oe and ue.
    const undotted = /[aou]e/.test(word)
      ? this.#occurring(this.#meaningsOf({ word: word.replace(/(?<=[aou])e/g, ""), weight: 1 }))
      : [];
    const near = undotted.length > 0 && variants.length === 0 && word.length > 7
      ? undotted
      : this.#nearSpellings(word, 1, LIKENESS.same);
    if (near.length > 0) return [{ ...term, variants: joined(near), mistyped: word }];
    if (variants.some((longer) => longer.word.startsWith(word))) return [term];
    const halves = this.#halvesOf(term);
    if (halves) return halves;
    const far = word.length < 7 ? [] : this.#nearSpellings(word, 2, LIKENESS.twoSlips);
    if (far.length > 0) return [{ ...term, variants: joined(far), mistyped: word }];
    if (!mayBeInside) return [term];
    const holding = this.words.column<string>(
      "SELECT DISTINCT word FROM postings WHERE instr(word, ?) ORDER BY word LIMIT ?",
      word,
      MOST_RELATED_WORDS,
    );
    return [{ ...term, variants: joined(this.#occurring(alike(holding, LIKENESS.related))) }];
  }

  /** The words that are up to `slips` typos away, with their forms. Commoner words get a higher likeness. */
  #nearSpellings(word: string, slips: number, likeness: number): Variant[] {
    // With a single typo, one half of the word is still intact.
    const half = word.length >> 1;
    const [start, end] = slips > 1 ? ["*", "*"] : [`${word.slice(0, half)}*`, `*${word.slice(half + 1)}`];
    const candidates = this.words.column<string>(
      `SELECT word FROM postings WHERE word IN ${LIST} UNION SELECT word FROM postings
       WHERE word BETWEEN ?2 AND ?2 || ${LAST_CHARACTER} AND abs(length(word) - ?3) <= ?4 AND (+word GLOB ?5 OR +word GLOB ?6)`,
      ...[JSON.stringify(withOtherStart(word)), word[0], word.length, slips, start, end],
    ).filter((other) =>
      other !== word && editDistance(word, other, slips) <= slips && digitsOf(other) === digitsOf(word)
    );
    const near = this.#occurring(alike(candidates, likeness));
    const most = Math.max(...near.map(({ count }) => count));
    return this.#occurring(near.flatMap(({ word, count }) => this.#formsOf(word, likeness * (count / most) ** 0.2)));
  }

  #halvesOf(term: FoundTerm): FoundTerm[] | undefined {
    const { word } = term;
    for (let at = Math.min(word.length, 24) - 3; at >= 3; at--) {
      const halves = [word.slice(0, at), word.slice(at)];
      if (!halves.every((half) => this.#occurring(alike([half, half.replace(/s$/, "")], 1)).length > 0)) continue;
      return halves.map((half) => {
        return { ...term, word: half, variants: this.#occurring(this.#formsOf(half, LIKENESS.same)), mistyped: word };
      });
    }
  }

  /** The indexed words that start with `start`. With a `limit`, the shortest ones are returned. */
  #startingWith(start: string, longest: number, limit: number = -1): string[] {
    return this.words.column(
      `SELECT DISTINCT word FROM postings WHERE word BETWEEN ?1 AND ?1 || ${LAST_CHARACTER} AND length(word) <= ?2
       ${limit < 0 ? "" : "ORDER BY length(word), word"} LIMIT ?3`,
      start,
      longest,
      limit,
    );
  }

  /** Looks the words up, and keeps those that occur in a passage which still has an owner. */
  #occurring(likenesses: Likenesses): Variant[] {
    return likeliestFirst(likenesses.map(([word, likeness]) => ({ word, likeness }))).map(({ word, likeness }) => {
      const positions = this.passages.positionsOf(word);
      const count = Math.min(COMMON, positions.reduce((sum, { length }) => sum + length, 0));
      return { word, likeness, positions, count };
    }).filter(({ count }) => count > 0);
  }
}

function alike(words: string[], likeness: number): Likenesses {
  return words.map((word) => [word, likeness]);
}

/** Each word once, with its best likeness. */
function likeliestFirst<Like extends { word: string; likeness: number }>(words: Like[]): Like[] {
  const seen = new Set<string>();
  return words.sort((a, b) => b.likeness - a.likeness).filter(({ word }) => !seen.has(word) && seen.add(word));
}

/** A word's digits. Words with different digits are different things, not typos of each other. */
function digitsOf(word: string): string {
  return word.replace(/\D/g, "");
}
