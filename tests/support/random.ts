/** Random choices that repeat for the same seed. */
export class Random {
  constructor(private state: number) {}

  fraction() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ this.state >>> 16, 0x21f0aaad);
    mixed = Math.imul(mixed ^ mixed >>> 15, 0x735a2d97);
    return ((mixed ^ mixed >>> 15) >>> 0) / 2 ** 32;
  }

  below(limit: number) {
    return Math.floor(this.fraction() * limit);
  }

  pick<T>(choices: readonly T[]) {
    return choices[this.below(choices.length)];
  }

  many<T>(count: number, make: (nth: number) => T) {
    return Array.from({ length: count }, (_, nth) => make(nth));
  }
}
