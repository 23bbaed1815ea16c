import { messageOf, UsageError, UserError } from "./errors.ts";
import { fold, isEverydayText } from "./text.ts";

/** What a user searches for. All of its words must occur in one text. */
export interface Pattern {
  /** The folded words of a literal pattern; absent for regular expressions. */
  words?: string[];
  /** The regular expressions as they were typed; absent for a literal pattern. */
  expressions?: string[];
  /** Which of the texts match. */
  test(texts: string[]): boolean[];
  /** Where the first word or expression occurs in the text, or -1. For an expression, the text must be normalized. */
  locate(text: string): number;
}

/** How long a regular expression may take for one batch of texts. */
const REGEX_MILLISECONDS = 3000;
/** A regular expression cannot be of any length. */
const SOUGHT_LENGTH = 100;

export function literalPattern(typed: string[]): Pattern {
  const words = typed.map(fold);
  const start = new RegExp(RegExp.escape(words[0]?.slice(0, SOUGHT_LENGTH) ?? ""), "i");
  return {
    words,
    test: (texts) => texts.map(fold).map((text) => words.every((word) => text.includes(word))),
    locate(text: string): number {
      // `fold` is slow, and is not needed if the word is there as it is, with no accent after it.
      const plain = text.search(start), end = plain + words[0].length;
      if (text.slice(plain, end).toLowerCase() === words[0] && isEverydayText(text.slice(plain, end + 1))) return plain;
      const at = fold(text).indexOf(words[0]);
      if (at <= 0 || fold(text.slice(0, at)).length === at) return at;
      // Folding changed the length: find the longest start of the text that folds to no more than `at` units.
      let [low, high] = [0, text.length];
      while (low < high) {
        const middle = (low + high + 1) >> 1;
        if (fold(text.slice(0, middle)).length <= at) low = middle;
        else high = middle - 1;
      }
      return low;
    },
  };
}

export async function regexPattern(sources: string[]): Promise<Pattern> {
  const regexes = sources.map(compile);
  const withinTime = await timeLimiter(REGEX_MILLISECONDS, "the regular expression takes too long; simplify it");
  return {
    expressions: sources,
    test: (texts) => withinTime(() => texts.map((text) => regexes.every((regex) => regex.test(text.normalize())))),
    locate: (text) => text.normalize().search(regexes[0]),
  };
}

function compile(source: string): RegExp {
  // Unicode mode refuses needless escapes such as `\-`, which grep accepts.
  const strict = source.normalize().replace(/\\([^])/g, (escape, char: string) => {
    return /[ -/:-@[-^`{-~]/.test(char) ? `\\x${char.charCodeAt(0).toString(16)}` : escape;
  });
  try {
    return new RegExp(strict, "imu");
  } catch (error) {
    throw new UsageError(`"${source}" is not a regular expression: ${messageOf(error).replace(/^.*: /s, "")}`);
  }
}

/** Gives a function that runs synchronous work, such as a user's regular expression, and throws if it overruns. */
export async function timeLimiter(milliseconds: number, complaint: string): Promise<<T>(work: () => T) => T> {
  const { Script } = await import("node:vm");
  const script = new Script("globalThis.limitedWork()");
  return (work) => {
    Object.assign(globalThis, { limitedWork: work });
    try {
      return script.runInThisContext({ timeout: milliseconds });
    } catch (error) {
      throw /timed out/.test(messageOf(error)) ? new UserError(complaint) : error;
    }
  };
}
