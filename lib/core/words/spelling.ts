/**
 * How many characters must be added, dropped, replaced or swapped to turn one word into the other. Any distance above
 * `most` is given as `most + 1`.
 */
export function editDistance(one: string, other: string, most: number): number {
  if (Math.abs(one.length - other.length) > most) return most + 1;
  let same = 0;
  while (same < one.length && one[same] === other[same]) same++;
  if (same === one.length || same === other.length) return Math.abs(one.length - other.length);
  if (most === 0) return 1;
  const after = (inOne: number, inOther: number): number =>
    editDistance(one.slice(same + inOne), other.slice(same + inOther), most - 1);
  const isSwapped = one[same] === other[same + 1] && one[same + 1] === other[same];
  return 1 + Math.min(after(1, 0), after(0, 1), after(1, 1), isSwapped ? after(2, 2) : most);
}

/** What a word may have been if the mistake is in its first letter. */
export function withOtherStart(word: string): string[] {
  const rest = word.slice(1);
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  return [rest, rest[0] + word[0] + word.slice(2), ...letters.flatMap((letter) => [letter + rest, letter + word])];
}
