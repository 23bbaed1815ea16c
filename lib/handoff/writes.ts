// Updating a log changes its time and commit, so those of earlier writes are recorded too. Otherwise an old item would
// seem newer than the log that closed it, and would vanish from the branches that had inherited it.
import { type FrontMatter, listOf, yamlValue } from "../core/front_matter.ts";
import { comparable, type Item, markOf } from "./log_body.ts";
import type { Log } from "./logs.ts";
import { LASTING_SECTIONS, type LastingSection } from "./plain_text.ts";

/** One time that a log was written. */
export interface Write {
  time: number;
  anchor?: string;
  /** For an earlier write, a short hash of each item that it added or changed. */
  marks?: string[];
}

/** An item as one of the log's writes left it. */
export interface WrittenItem extends Item {
  section: LastingSection;
  /** The index of that write in `writesOf`. */
  write: number;
}

/** A log's field with an item `TIME COMMIT MARK…` for each write but the last. */
const FIELD = "earlier_writes";
const NO_ANCHOR = "-";

/** Oldest first. */
export function writesOf({ fields, time, anchor }: Log): Write[] {
  const earlier = listOf(fields.get(FIELD)).map((line) => line.split(" ")).map(([time, anchor, ...marks]) => ({
    time: Date.parse(time) || 0,
    anchor: /^[0-9a-f]{4,}$/.test(anchor) ? anchor : undefined,
    marks,
  }));
  return [...earlier, { time, anchor }];
}

/** The log's items, each with a function that hashes its open or closed form. A repeated text gets different hashes. */
function markedItems(log: Log): (Item & { section: LastingSection; markAs(isClosed: boolean): string })[] {
  return LASTING_SECTIONS.flatMap((section) =>
    log.sections[section].map((item, at, all) => ({
      ...item,
      section,
      markAs(isClosed: boolean): string {
        const nth = all.slice(0, at).filter(({ text }) => comparable(text) === comparable(item.text)).length;
        return markOf(`${section} ${isClosed} ${nth} ${item.text}`).slice(-6);
      },
    }))
  );
}

/** The log's decisions and open items. One that a later write struck through is given twice: open, then closed. */
export function writtenItems(log: Log): WrittenItem[] {
  const writes = writesOf(log);
  const last = writes.length - 1;
  if (last === 0) {
    return LASTING_SECTIONS.flatMap((section) =>
      log.sections[section].map(({ text, isClosed }) => ({ text, isClosed, section, write: 0 }))
    );
  }
  return markedItems(log).flatMap(({ markAs, ...item }) => {
    const writeOf = (isClosed: boolean): number => {
      const mark = markAs(isClosed);
      return writes.findIndex(({ marks }) => marks?.includes(mark));
    };
    const [opened, present] = [writeOf(false), writeOf(item.isClosed)];
    const before = item.isClosed && opened >= 0 ? [{ ...item, isClosed: false, write: opened }] : [];
    return [...before, { ...item, write: present < 0 ? last : present }];
  });
}

/** Adds the log's present state to the list of earlier writes in `fields`. Call it before the log is extended. */
export function noteWrite(log: Log, fields: FrontMatter): void {
  const known = new Set(writesOf(log).flatMap(({ marks = [] }) => marks));
  const marks = markedItems(log).map(({ markAs, isClosed }) => markAs(isClosed)).filter((mark) => !known.has(mark));
  const line = [new Date(log.time).toISOString(), log.anchor?.slice(0, 12) ?? NO_ANCHOR, ...marks].join(" ");
  fields.set(FIELD, yamlValue([...listOf(log.fields.get(FIELD)), line]));
}
