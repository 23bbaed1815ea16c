import type { HistoryFormat } from "./shells/format.ts";

const CUE_LENGTH = 8;

/** A number for the first line of the body at `from`, quick to make and rarely shared. */
export function cueOf(text: string, from: number = 0): number {
  const newline = text.indexOf("\n", from);
  const end = newline < 0 ? text.length : newline;
  let cue = end - from;
  for (let at = Math.max(from, end - CUE_LENGTH); at < end; at++) cue = (cue * 31 + text.charCodeAt(at)) & 0xffffff;
  return cue;
}

/** A history file's entries by their place. They are held as numbers, because there can be a million. */
export class Entries {
  readonly #bounds: number[] = [];
  readonly #cues: number[] = [];

  constructor(readonly text: string, private readonly format: HistoryFormat) {
    format.scan(text, (start, bodyStart, bodyEnd, end) => {
      this.#bounds.push(start, bodyStart, bodyEnd, end);
      this.#cues.push(cueOf(text, bodyStart));
    });
  }

  get length(): number {
    return this.#cues.length;
  }

  /** The places of the entries that have one of these cues, in order. */
  withCues(cues: Iterable<number>): number[] {
    const sought = new Set(cues);
    const places: number[] = [];
    for (let place = 0; place < this.#cues.length; place++) if (sought.has(this.#cues[place])) places.push(place);
    return places;
  }

  /** Where the entry starts and ends in the file. */
  range(place: number): [number, number] {
    return [this.#bounds[place * 4], this.#bounds[place * 4 + 3]];
  }

  /** Where the command itself starts and ends. Empty outside the file. */
  bodyRange(place: number): [number, number] {
    return [this.#bounds[place * 4 + 1] ?? 0, this.#bounds[place * 4 + 2] ?? 0];
  }

  /** The command as the file has it. */
  body(place: number): string {
    return this.text.slice(...this.bodyRange(place));
  }

  /** True also for a raw script of which bash reads only the first line as this entry. */
  startsWithLines(place: number, lines: string): boolean {
    return this.text.startsWith(`${lines}\n`, this.#bounds[place * 4 + 1]);
  }

  /** In seconds, if the file has it. */
  time(place: number): number | undefined {
    const digits = this.format.timePattern.exec(this.text.slice(...this.range(place)))?.[1];
    return digits === undefined ? undefined : Number(digits);
  }
}
