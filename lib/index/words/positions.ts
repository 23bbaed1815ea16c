// How a row of `postings` holds the positions of a word.
import { PLACE_BITS } from "./schema.ts";

/**
 * `occurrences` are pairs of a word's number and a position, in the order of the positions. Gives for each word where
 * its bytes start. They hold the distance from each position to the next, in groups of seven bits, lowest
 * first. The top bit of a byte says that more follow.
 */
export function encodePositions(
  occurrences: Int32Array,
  words: number,
): [starts: Int32Array, Uint8Array] {
  const starts = new Int32Array(words + 1);
  const previous = new Int32Array(words);
  for (let at = 0; at < occurrences.length; at += 2) {
    const word = occurrences[at];
    starts[word + 1] += (38 - Math.clz32(occurrences[at + 1] - previous[word] | 1)) / 7 | 0;
    previous[word] = occurrences[at + 1];
  }
  for (let word = 0; word < words; word++) starts[word + 1] += starts[word];
  const [bytes, ends] = [new Uint8Array(starts[words]), starts.slice()];
  previous.fill(0);
  for (let at = 0; at < occurrences.length; at += 2) {
    const word = occurrences[at];
    let distance = occurrences[at + 1] - previous[word];
    previous[word] = occurrences[at + 1];
    for (; distance > 127; distance >>= 7) bytes[ends[word]++] = distance | 128;
    bytes[ends[word]++] = distance;
  }
  return [starts, bytes];
}

/** The positions that a row of `postings` holds, counted from `base`. Those in a passage without an owner are left out. */
export function decodePositions(bytes: Uint8Array, base: number, owners: Int32Array): Int32Array {
  const positions = new Int32Array(bytes.length);
  return positions.subarray(0, decodeInto(positions, bytes, base, owners));
}

/** Returns their number. A call after the loop would undo its optimisation each time. */
function decodeInto(positions: Int32Array, bytes: Uint8Array, base: number, owners: Int32Array): number {
  let count = 0;
  for (let at = 0, position = base, shift = 0; at < bytes.length; at++) {
    position += (bytes[at] & 127) << shift;
    if (bytes[at] > 127) shift += 7;
    else {
      if (owners[position >> PLACE_BITS] > 0) positions[count++] = position;
      shift = 0;
    }
  }
  return count;
}
