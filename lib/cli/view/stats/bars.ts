const EIGHTHS = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

/** A bar that is `width` long for the largest value. Any value above zero gets at least a sliver. */
export function bar(value: number, largest: number, width: number): string {
  const eighths = value > 0 ? Math.max(1, Math.round(value / largest * width * 8)) : 0;
  return "█".repeat(Math.floor(eighths / 8)) + EIGHTHS[eighths % 8];
}
