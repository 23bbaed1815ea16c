import { UsageError } from "../core/errors.ts";
import type { Flag } from "./command.ts";

export const HELP_FLAG: Flag = { name: "help", short: "h", help: "show this help" };
const VERSION_FLAG: Flag = { name: "version" };

/** A parsed command line. Every value stays text. */
export class Args {
  /** The words before `--`. */
  readonly words: string[] = [];
  /** The words after `--`. */
  readonly rest: string[] = [];
  readonly #values = new Map<string, string>();

  /** Flags may be combined (`-ln5`) and may follow words; they end at `--`. */
  constructor(argv: string[], flags: Flag[]) {
    const queue = [...argv];
    const take = (flag: Flag, typed: string, attached: string | undefined): void => {
      if (!flag.value && attached !== undefined) throw new UsageError(`${typed} takes no value`);
      const value = flag.value ? attached ?? queue.shift() : "";
      if (value === undefined) throw new UsageError(`${typed} needs a value: ${typed} ${flag.value}`);
      this.#values.set(flag.name, value);
    };
    for (let word; (word = queue.shift()) !== undefined;) {
      if (word === "--") this.rest.push(...queue.splice(0));
      else if (word.startsWith("--")) {
        const [, typed, attached] = /^([^=]*)(?:=([^]*))?$/.exec(word)!;
        take(requireFlag(flags, typed), typed, attached);
      } else if (word.startsWith("-") && word.length > 1) {
        const letters = [...word.slice(1)];
        for (let letter; (letter = letters.shift());) {
          const flag = requireFlag(flags, `-${letter}`);
          take(flag, `-${letter}`, flag.value && letters.length > 0 ? letters.splice(0).join("") : undefined);
        }
      } else this.words.push(word);
    }
  }

  /** The words on both sides of `--`. */
  get allWords(): string[] {
    return [...this.words, ...this.rest];
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  text(name: string): string | undefined {
    return this.#values.get(name);
  }

  count(name: string): number | undefined {
    const value = this.text(name);
    if (value === undefined || /^\d{1,15}$/.test(value)) return value === undefined ? undefined : Number(value);
    throw new UsageError(`--${name} takes a whole number, not "${value}"`);
  }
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
