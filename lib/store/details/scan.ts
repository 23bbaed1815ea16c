// Searches outputs and diffs, one file after another. It does not use the index, so a second thread can run it too.
import { literalPattern, type Pattern, regexPattern } from "../../core/pattern.ts";
import { Spool, type Spooled } from "../../core/spool.ts";
import { serveTasks } from "../../core/two_threads.ts";
import type { FileWithSteps, StepTimes } from "../../index/query/details.ts";
import type { Hit } from "../../index/query/search.ts";
import { sourceNamed } from "../../index/refresh/roots.ts";
import { blocksOf, maskedBlocks } from "./blocks.ts";
import type { Dismisses } from "./json_strings.ts";
import { type DetailedKind, type DetailReading, readDetails } from "./read.ts";
import { requirementsOf } from "./requirements.ts";
import { Sieve } from "./sieve.ts";

/** How many characters a hit keeps on each side of its match. */
const EXCERPT_REACH = 1000;

/** A search, in a form that can be sent to another thread. */
export interface Search extends Pick<Pattern, "words" | "expressions"> {
  /** In the order of each file's `steps`. */
  kinds: DetailedKind[];
  /** `history.filter`, written as `/pattern/flags`, or else without slashes. */
  hidden?: string;
  /** A flag in shared memory. Once it is set, each file is read only up to its first match. */
  stopsAtFirst: Int32Array;
}

export interface Task {
  search: Search;
  files: (FileWithSteps & Pick<Hit, "session">)[];
}

/** The earliest match in a file's outputs or diffs, masked. `count` is the number of matches, if they were counted. */
interface Match {
  time: number;
  text: string;
  count?: number;
}

export interface Findings {
  /** For each of the task's files. */
  matches: Match[][];
  warnings: string[];
}

export class Scanner {
  readonly #sieve: Sieve;
  readonly #hides: DetailReading["hides"];

  constructor(private readonly search: Search, private readonly pattern: Pattern) {
    this.#sieve = new Sieve(requirementsOf(pattern));
    const [, source = search.hidden, flags] = /^\/(.*)\/(\w*)$/s.exec(search.hidden ?? "") ?? [];
    const hidden = source && new RegExp(source, flags);
    this.#hides = hidden ? (commands) => commands.map((command) => hidden.test(command)) : null;
  }

  async scan(files: FileWithSteps[]): Promise<Findings> {
    const { matches, warnings }: Findings = { matches: [], warnings: [] };
    for (const file of files) matches.push(await this.#matchesIn(file, (message) => warnings.push(message)));
    return { matches, warnings };
  }

  async #matchesIn(file: FileWithSteps, warn: (message: string) => void): Promise<Match[]> {
    const { kinds, stopsAtFirst } = this.search;
    const { outputFiles, isNoDetail } = await sourceNamed(file.source)!.load();
    const dismisses: Dismisses | undefined = isNoDetail &&
      ((string) => kinds.every((kind) => isNoDetail(kind, string)));
    const savedOutputs = (): string[] => kinds.includes("command") && outputFiles?.(file.entry) || [];
    if (!this.#sieve.passes(file.entry, savedOutputs, dismisses)) return [];

    const steps: StepTimes = JSON.parse(file.steps);
    const times = new Map(kinds.map((kind, nth) => [kind, new Map(steps[nth])]));
    using spool = new Spool();
    const matchOf = (kind: DetailedKind, step: number, pieces: Spooled[] = []): Match | undefined => {
      const text = matchingBlock(kind, () => blocksOf(kind, spool.texts(pieces)), this.pattern);
      return text === undefined ? undefined : { time: times.get(kind)!.get(step)!, text };
    };
    let first: Match | undefined;
    const details = await readDetails([file], {
      spool,
      warn,
      hides: this.#hides,
      wants: (kind, step) => times.get(kind)?.has(step) === true,
      sought: { kinds, mayBeIn: (json) => this.#sieve.passesPart(json, dismisses) },
      isEnough: Atomics.load(stopsAtFirst, 0) ? (...detail) => (first = matchOf(...detail)) !== undefined : undefined,
    });
    const shortened = (match: Match): Match => ({ ...match, text: excerpt(match.text, this.pattern) });
    if (first) return [shortened(first)];
    return kinds.flatMap((kind) => {
      const matches = times.get(kind)!.keys().map((step) => matchOf(kind, step, details[kind].get(step)))
        .filter((match) => match !== undefined);
      const earliest = matches.next().value;
      return earliest ? { ...shortened(earliest), count: matches.reduce((count) => count + 1, 1) } : [];
    });
  }
}

/** What the second thread runs. */
export function serveScans(): void {
  let scanner: Scanner | undefined;
  serveTasks(async ({ search, files }: Task) => {
    scanner ??= new Scanner(
      search,
      search.words ? literalPattern(search.words) : await regexPattern(search.expressions!),
    );
    return await scanner.scan(files);
  });
}

/** The first block that matches once it is masked. The lines that number a diff's hunks are not part of the change. */
function matchingBlock(kind: DetailedKind, blocks: () => Iterable<string>, pattern: Pattern): string | undefined {
  const matches = (block: string): boolean => pattern.test([block])[0];
  // Masking is slow, so the unmasked text is tested first. Most texts fail that test.
  const unmasked = Iterator.from(blocks()).find(matches);
  if (unmasked === undefined) return undefined;
  return maskedBlocks(kind, blocks()).map((block) => kind === "edit" ? block.replace(/^@@.*\n?/gm, "") : block)
    .find((block) => block === unmasked || matches(block));
}

function excerpt(block: string, pattern: Pattern): string {
  const text = block.normalize();
  // An approximate offset will do, and the exact one is slow to find in a text that is not ASCII.
  const rough = pattern.words ? text.toLowerCase().indexOf(pattern.words[0]) : -1;
  const at = rough >= 0 ? rough : pattern.locate(text);
  // The slice is copied, since it would otherwise keep the whole text in memory.
  return structuredClone(text.slice(Math.max(0, at - EXCERPT_REACH), at + EXCERPT_REACH)).toWellFormed();
}
