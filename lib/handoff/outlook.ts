import { ancestryOf } from "./ancestry.ts";
import type { Draft } from "./draft.ts";
import { type Change, changesOf, keyedItem, mayCloseOthers, type Standing, standingItems } from "./items.ts";
import { isSameText } from "./log_body.ts";
import type { Log } from "./logs.ts";
import { type LastingSection, plainText } from "./plain_text.ts";
import { type Entry, readWork, type Work, type WorkOptions } from "./work.ts";

/** An item as people are shown it. Its text is not masked yet. */
export interface OpenItem extends Standing {
  /** The branch that it was inherited from. Absent for the branch's own items. */
  origin?: string;
}

/** What one branch has written and inherited. It changes no file. */
export class Outlook {
  readonly own: Work;
  /** The last log of each other line in the branch's history, newest first. */
  readonly inheritedLogs: { origin: string; log: Log }[];
  /** See `MERGED_FIELD`. */
  readonly mergedLogs: string[];
  /** The open items, including inherited ones that have since been closed on another branch. */
  readonly items: OpenItem[];
  readonly #opened: Change[];

  constructor({ folders, line }: Draft, options: Omit<WorkOptions, "own">) {
    const [own, ...others] = readWork(folders, { ...options, own: line });
    const { entries, mergedLogs } = ancestryOf(line, others, own);
    const originOf = ({ name }: Work): string => name === own.name ? `an earlier ${name}` : name;
    const isSeen = (entry: Entry): boolean => entries.has(entry);
    const telling = others.filter((work) => work.entries.some(isSeen) || mayCloseOthers(work));
    const histories = new Map([[own, entries]]);
    // A deleted branch's work lives on if it was merged into the branch where the item began, or else into the trunk.
    function hasSurvived({ work, entry }: Change, item: Change): boolean {
      const target = item.work.line ? item.work : [own, ...others].find(({ line }) => line?.isTrunk);
      if (work.line || !target) return work.line !== undefined;
      const rest = [own, ...others].filter((other) => other !== target);
      if (!histories.has(target)) histories.set(target, ancestryOf(target.line!, rest, target).entries);
      return histories.get(target)!.has(entry);
    }
    this.own = own;
    this.mergedLogs = mergedLogs;
    const changes = [own, ...telling].flatMap(changesOf);
    this.#opened = changes.filter(({ entry, isClosed }) => !isClosed && entries.has(entry));
    this.items = standingItems(changes, { own, isSeen: ({ entry }) => isSeen(entry), hasSurvived })
      .map((item) => ({ ...item, origin: item.work === own ? undefined : originOf(item.work) }));
    this.inheritedLogs = telling.flatMap((work) => {
      const log = work.entries.findLast((entry) => entry.log && entries.has(entry))?.log;
      return log ? { origin: originOf(work), log } : [];
    }).sort((a, b) => b.log.time - a.log.time);
  }

  /** Whether the branch has or had this item. */
  hasHad(section: LastingSection, text: string): boolean {
    return this.#opened.some((item) => item.section === section && isSameText(plainText(item.text), text));
  }

  /** The open items of a section: the branch's own first, then the inherited ones, newest first. */
  standing(section: LastingSection): OpenItem[] {
    const items = this.items.filter((item) => item.section === section && !(item.origin && item.closedOn));
    if (section === "decisions") return items.reverse().sort((a, b) => Number(!b.origin) - Number(!a.origin));
    // Keep the order of the last log, which may list the most urgent items first.
    const listed = this.own.logs.at(-1)?.sections[section].map(({ text }) => keyedItem(section, text).key) ?? [];
    const placeOf = (item: OpenItem): number => listed.indexOf(item.key);
    return [
      ...items.filter(({ origin }) => !origin).sort((a, b) => placeOf(a) - placeOf(b)),
      ...items.filter(({ origin }) => origin).sort((a, b) => b.entry.time - a.entry.time),
    ];
  }
}

/** What follows an item's text wherever it is shown. */
export function remarkOn({ origin, closedOn }: OpenItem): string {
  return origin ? ` (from ${origin})` : closedOn ? ` (done on ${closedOn}, not merged here)` : "";
}

/** A text that a model copied from a brief, without what `remarkOn` added. */
export function withoutRemark(text: string): string {
  return text.replace(/ \((?:from (?:an earlier )?\S+|done on \S+, not merged here)\)$/, "");
}
