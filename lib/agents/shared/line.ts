import { toText } from "../../core/files.ts";

const HEAD_BYTES = 400;
/** The second inner object is the innermost that says what a record is. */
const BLOCK_HEAD_BYTES = 110;
const [COLON, COMMA, BRACKET, CLOSE] = Array.from(":,[}", (char) => char.charCodeAt(0));

/** One line of JSON, still as bytes: most lines are not worth decoding. It is valid only until the next one. */
export class Line {
  bytes: Uint8Array = new Uint8Array();
  start: number = 0;
  end: number = 0;
  /** Where each `{"` after the first is. Quotes inside strings are escaped, so these are structure. */
  objects: number[] = [];

  text(from: number = this.start, to: number = this.end): string {
    return toText(this.bytes.subarray(Math.max(from, this.start), Math.min(to, this.end)));
  }

  head(): string {
    return this.text(this.start, Math.min(this.start + HEAD_BYTES, (this.objects[1] ?? Infinity) + BLOCK_HEAD_BYTES));
  }

  /**
   * True when the line's start is enough to judge all of it: the line is complete, no other record is glued to it, and
   * unless `allowLists` is set, it has no list of several objects. `recordStarts` are the starts of the records that
   * matter.
   */
  isOneRecord(recordStarts: string[], allowLists: boolean): boolean {
    for (const at of this.objects) {
      const before = this.bytes[at - 1];
      if (before !== COLON && before !== BRACKET && (before !== COMMA || !allowLists)) return false;
      for (let nth = 0; nth < recordStarts.length; nth++) if (this.#has(recordStarts[nth], at)) return false;
    }
    return this.bytes[this.end - 1] === CLOSE;
  }

  /** Compares from the last byte backwards, because the starts of records differ at their ends. */
  #has(ascii: string, at: number): boolean {
    for (let i = ascii.length - 1; i > 1; i--) if (this.bytes[at + i] !== ascii.charCodeAt(i)) return false;
    return true;
  }
}
