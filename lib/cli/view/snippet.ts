import type { Pattern } from "../../core/pattern.ts";
import { isEverydayText } from "../../core/text.ts";
import { displayWidth, truncate } from "./width.ts";

/** How many characters per column are looked at, since white space and accents take no room. */
const REACH = 4;

function tidied(text: string): string {
  return (isEverydayText(text) ? text : text.normalize()).replace(/\s{2,}|[^\S ]/g, " ");
}

/** The text around a pattern's first hit, on one line of at most `width` columns. */
export function snippet(whole: string, pattern: Pattern, width: number): string {
  const text = pattern.words ? whole : whole.normalize();
  const at = Math.max(0, pattern.locate(text));
  const start = Math.max(0, at - width * REACH);
  const before = tidied(text.slice(start, at)).trimStart();
  const end = at + width * REACH;
  const after = tidied(text.slice(at, end)).trimEnd() + (end < text.length ? "..." : "");
  const room = Math.max(Math.floor(width / 4), width - displayWidth(after.slice(0, width * 2)));
  if (start === 0 && displayWidth(before) <= room) return truncate(before + after, width);

  let lead = before.slice(-Math.max(1, room - 3));
  while (lead && (displayWidth(lead) > room - 3 || !lead.isWellFormed())) lead = lead.slice(1);
  return truncate(`...${lead.replace(/^\S* /, "")}${after}`, width);
}
