import { toBytes } from "../core/files.ts";
import { plural } from "../core/text.ts";
import { shortText } from "./plain_text.ts";

export const ITEM_LENGTH: number = 400;

/** A section of the brief. Its most important items come first, and inherited ones last. */
export interface Part {
  heading: string;
  /** A text may be cut, but not the remark after it. */
  items: { text: string; remark?: string; isInherited?: boolean }[];
}

/**
 * Lays the parts out in at most `room` bytes. They take turns to add an item, so that a long part cannot crowd out the
 * rest. Inherited items get only the room that is left after the branch's own.
 */
export function fitted(parts: Part[], room: number): string {
  const more = (count: number): string => count > 0 ? `- (and ${plural(count, "more item")})\n` : "";
  const shown = parts.map(({ heading }) => [`\n## ${heading}\n`]);
  room -= toBytes(shown.join(more(1e6)) + more(1e6)).length;
  for (const takesInherited of [false, true]) {
    let growing = [...parts.keys()];
    while (growing.length > 0) {
      growing = growing.filter((at) => {
        const item = parts[at].items[shown[at].length - 1];
        if (!item || (item.isInherited && !takesInherited)) return false;
        const line = `- ${shortText(item.text, ITEM_LENGTH)}${item.remark ?? ""}\n`;
        const size = toBytes(line).length;
        if (size > room) return false;
        room -= size;
        shown[at].push(line);
        return true;
      });
    }
  }
  return shown.map((lines, at) => lines.join("") + more(parts[at].items.length - lines.length + 1)).join("");
}
