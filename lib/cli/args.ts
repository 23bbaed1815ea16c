import { parseArgs } from "@std/cli/parse-args";
import { UsageError } from "../core/errors.ts";
import type { Flag } from "./command.ts";

export const HELP_FLAG: Flag = { name: "help", short: "h", help: "show this help" };
const VERSION_FLAG: Flag = { name: "version" };

/** A parsed command line. Every value stays text. */
export class Args {
  /** The words before `--`. */
  readonly words: string[];
  /** The words after `--`. */
  readonly rest: string[];
  readonly #values: Record<string, string[]>;

  /** Flags may be combined (`-ln5`) and may follow words; they end at `--`. */
  constructor(argv: string[], flags: Flag[]) {
    const names = [...flags, HELP_FLAG, VERSION_FLAG].map(({ name }) => name);
    const { _: words, "--": rest, ...values } = parseArgs(spelledOut(argv, flags), {
      string: ["_", ...names],
      collect: names,
      "--": true,
    });
    [this.words, this.rest, this.#values] = [words as string[], rest, values as Record<string, string[]>];
  }

  /** The words on both sides of `--`. */
  get allWords(): string[] {
    return [...this.words, ...this.rest];
  }

  has(name: string): boolean {
    return this.#values[name]?.length > 0;
  }

  /** The last value that the flag was given. */
  text(name: string): string | undefined {
    return this.texts(name).at(-1);
  }

  /** All values of a flag that may be repeated. */
  texts(name: string): string[] {
    return (this.#values[name] ?? []).map((value) => value.slice(1));
  }

  count(name: string): number | undefined {
    const value = this.text(name);
    if (value === undefined) return undefined;
    if (/^\d{1,15}$/.test(value)) return Number(value);
    throw new UsageError(`--${name} takes a whole number, not "${value}"`);
  }
}

/** Rewrites every flag as `--name=value`. Otherwise `parseArgs` misreads `-ln5`, and lets a switch swallow a `true`. */
function spelledOut(argv: string[], flags: Flag[]): string[] {
  const queue = [...argv];
  const spell = (typed: string, attached?: string): string => {
    const flag = requireFlag(flags, typed);
    if (!flag.value && attached !== undefined) throw new UsageError(`${typed} takes no value`);
    const value = flag.value ? attached ?? queue.shift() : "";
    if (value === undefined) throw new UsageError(`${typed} needs a value: ${typed} ${flag.value}`);
    // The colon keeps an empty value from being taken for a missing one.
    return `--${flag.name}=:${value}`;
  };
  const spelled = [];
  for (let word; (word = queue.shift()) !== undefined;) {
    if (word === "--") spelled.push(word, ...queue.splice(0));
    else if (word.startsWith("--")) spelled.push(spell(...word.split(/=([^]*)/, 2) as [string, string?]));
    else if (!word.startsWith("-") || word === "-") spelled.push(word);
    else {
      for (let letters = [...word.slice(1)], letter; (letter = letters.shift());) {
        const takesRest = requireFlag(flags, `-${letter}`).value && letters.length > 0;
        spelled.push(spell(`-${letter}`, takesRest ? letters.splice(0).join("") : undefined));
      }
    }
  }
  return spelled;
}

/** The flag that is typed as `-x` or `--name`. */
export function findFlag(flags: Flag[], typed: string): Flag | undefined {
  return [...flags, HELP_FLAG, VERSION_FLAG].find(({ name, short, aliases = [] }) =>
    typed.startsWith("--") ? [name, ...aliases].includes(typed.slice(2)) : typed.slice(1) === short
  );
}

function requireFlag(flags: Flag[], typed: string): Flag {
  const flag = findFlag(flags, typed);
  if (flag) return flag;
  throw new UsageError(`unknown flag ${typed}; see --help, or put -- before text that starts with a dash`);
}
