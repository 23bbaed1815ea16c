import type { HistoryFormat } from "./shells/format.ts";

const CUE_LENGTH = 8;

/** A cheap hash of the line that starts at `from`. It rules out most entries before their commands are compared. */
export function cueOf(text: string, from: number = 0): number {
  const newline = text.indexOf("\n", from);
  const end = newline < 0 ? text.length : newline;
  let cue = end - from;
  for (let at = Math.max(from, end - CUE_LENGTH); at < end; at++) cue = (cue * 31 + text.charCodeAt(at)) & 0xffffff;
  return cue;
}

/** The entries of a history file, by their index, or "place". Only offsets are stored, since there can be a million. */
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

  /** Where the command itself starts and ends. The range is empty if there is no entry at `place`. */
  bodyRange(place: number): [number, number] {
    return [this.#bounds[place * 4 + 1] ?? 0, this.#bounds[place * 4 + 2] ?? 0];
  }

  /** The command as the file has it. */
  body(place: number): string {
    return this.text.slice(...this.bodyRange(place));
  }

  /** Whether the entry starts with these lines. They may run past it, since bash reads each line as an entry. */
  startsWithLines(place: number, lines: string): boolean {
    return this.text.startsWith(`${lines}\n`, this.#bounds[place * 4 + 1]);
  }

  /** In seconds, if the file has it. */
  time(place: number): number | undefined {
    const digits = this.format.timePattern.exec(this.text.slice(...this.range(place)))?.[1];
    return digits === undefined ? undefined : Number(digits);
  }
}
