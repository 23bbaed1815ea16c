import type { Pattern } from "../pattern.ts";
import { maskSecrets } from "../secrets.ts";
import { oneLine } from "../text.ts";
import { displayWidth, truncate } from "./width.ts";

/** The masked text around a pattern's first hit, on one line of at most `width` columns. */
export function snippet(original: string, pattern: Pattern, width: number): string {
  const text = maskSecrets(original).normalize();
  const at = Math.max(0, pattern.locate(text));
  const after = text.slice(at, at + width * 30).replace(/\s+/g, " ").trimEnd();
  const start = Math.max(0, at - width * 4);
  const before = text.slice(start, at).replace(/\s+/g, " ").trimStart();
  const room = Math.max(Math.floor(width / 4), width - displayWidth(after.slice(0, width * 2)));
  if (start === 0 && displayWidth(before) <= room) return truncate(before + after, width);

  let lead = before.slice(-Math.max(1, room - 3));
  while (lead && (displayWidth(lead) > room - 3 || !lead.isWellFormed())) lead = lead.slice(1);
  return truncate(`...${oneLine(lead.replace(/^\S* /, "") + after)}`, width);
}
