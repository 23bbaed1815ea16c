// Decisions and open items last from log to log. Each line of work opens and closes them, and they are matched by text.
import { listOf, textOf } from "../core/front_matter.ts";
import { authorsIn } from "./authors.ts";
import { bulletsOf } from "./draft_format.ts";
import { comparable, type Item, itemOf, markOf } from "./log_body.ts";
import type { Log } from "./logs.ts";
import { type LastingSection, PENDING_SECTIONS } from "./plain_text.ts";
import type { Entry, Work } from "./work.ts";
import { writesOf, type WrittenItem, writtenItems } from "./writes.ts";

/** A log's field that lists the items which it only repeats from another branch, each by its `markOf`. */
export const REPEATED_FIELD: string = "inherited_items";

/** A log's field that says when a sync brought it from another machine. */
export const SYNCED_FIELD: string = "synced";

/** An item was opened or closed. */
export interface Change extends Item {
  section: LastingSection;
  /** The same for all changes of an item. */
  key: string;
  work: Work;
  entry: Entry;
  /** The item was first opened on another line of work. */
  isBorrowed: boolean;
  /** It was closed only by being left out of a list. */
  isDropped: boolean;
}

/** An item that is open as far as one line can see. */
export interface Standing extends Change {
  /** The branch that has closed it in work that this line does not have. */
  closedOn?: string;
}

type KeyedItem = Pick<Change, "section" | "text" | "key">;
type How = "opened" | "repeated" | "closed" | "dropped";

export function keyedItem(section: LastingSection, text: string): KeyedItem {
  return { section, text, key: `${section} ${comparable(text)}` };
}

/** What a line opened and closed, in order. Carrying an item over into the next log is no change. */
export function changesOf(work: Work): Change[] {
  const changes: Change[] = [];
  const open = new Map<string, Change>();
  const begunHere = new Set<string>();
  let pending: KeyedItem[] = [];
  let previous: Log | undefined;
  function note(entry: Entry, { section, text, key }: KeyedItem, how: How): void {
    const isClosed = how === "closed" || how === "dropped";
    if (!isClosed && open.has(key)) return;
    const isBorrowed = isClosed ? !begunHere.has(key) : how === "repeated";
    const change = { section, text, isClosed, key, work, entry, isBorrowed, isDropped: how === "dropped" };
    if (isClosed) open.delete(key);
    else open.set(key, change);
    if (how === "opened") begunHere.add(key);
    changes.push(change);
  }

  for (const [log, entries] of Map.groupBy(work.entries, ({ log }) => log)) {
    if (!log) continue;
    const items = itemsOf(log, log === work.logs.at(-1)).sort((a, b) => a.write - b.write);
    const keyed = items.map(({ section, text }) => keyedItem(section, text));
    const repeated = log.fields.has(REPEATED_FIELD) ? listOf(log.fields.get(REPEATED_FIELD)) : undefined;
    const listed = new Set(keyed.map(({ key }) => key));
    const omitted = previous && knewOf(log, previous) ? pending.filter(({ key }) => !listed.has(key)) : [];
    for (const item of omitted) if (open.has(item.key)) note(entries[0], item, "dropped");
    previous = log;
    items.forEach(({ text, isClosed, write }, at) =>
      note(entries[write], keyed[at], isClosed ? "closed" : repeated?.includes(markOf(text)) ? "repeated" : "opened")
    );
    pending = keyed.filter(({ section }) => section !== "decisions");
  }
  for (const entry of work.entries) {
    if (!entry.stub) continue;
    for (const { text, isClosed } of bulletsOf(entry.stub, "decision").map(itemOf)) {
      note(entry, keyedItem("decisions", text), isClosed ? "closed" : "opened");
    }
    for (const text of bulletsOf(entry.stub, "done")) {
      for (const section of PENDING_SECTIONS) note(entry, keyedItem(section, text), "closed");
    }
  }
  return changes;
}

/**
 * Whether the writer of `log` had seen `previous`, which one on another machine may not have. Only then does leaving an
 * item out close it.
 */
function knewOf(log: Log, previous: Log): boolean {
  const [arrived, previousArrived] = [log, previous].map(({ fields }) => Date.parse(textOf(fields.get(SYNCED_FIELD))));
  const [number, previousNumber] = [log, previous].map(({ fields }) => Number(fields.get("session")));
  if (arrived) return Boolean(previousArrived) && number > previousNumber;
  return !previousArrived || previousArrived <= writesOf(log)[0].time;
}

/**
 * A log's items. Of the earlier tool's logs, all but the last give only their summaries of decisions, if they have any.
 */
function itemsOf(log: Log, isLast: boolean): WrittenItem[] {
  const summaries = log.head ? [] : listOf(log.fields.get("decisions_summary")).map(itemOf);
  const isWhole = summaries.length === 0 || isLast;
  return [
    ...summaries.map((item) => ({ ...item, section: "decisions" as const, write: 0 })),
    ...writtenItems(log).filter(({ section, isClosed }) => section !== "decisions" || isWhole || isClosed),
  ];
}

/** Whether a line of work may have closed an item of another. This is much quicker than `changesOf`. */
export function mayCloseOthers({ logs, stubs }: Work): boolean {
  return logs.some(({ body, fields }) => /\[x\]|~~/i.test(body) || fields.has(REPEATED_FIELD)) ||
    stubs.some((stub) => bulletsOf(stub, "done").length > 0);
}

/** What one line can see. */
export interface Viewpoint {
  /** If several lines of work have the same item, the copy in this one is preferred. */
  own?: Work;
  isSeen(change: Change): boolean;
  /** Whether the work that closed an item still exists somewhere. */
  hasSurvived(closing: Change, item: Change): boolean;
}

/** What is open from a viewpoint, oldest first. */
export function standingItems(changes: Change[], { own, isSeen, hasSurvived }: Viewpoint): Standing[] {
  const places = new Map(changes.map((change, at) => [change, at]));
  const closes = (closing: Change, opening: Change): boolean =>
    closing.work === opening.work
      ? places.get(closing)! > places.get(opening)!
      : closing.entry.time >= opening.entry.time && (closing.isBorrowed || (!closing.isDropped && isSeen(closing)));

  return [...Map.groupBy(changes, ({ key }) => key).values()].flatMap((same) => {
    const seen = same.filter((change) => !change.isClosed && isSeen(change));
    const openings = seen.some(({ isBorrowed }) => !isBorrowed) ? seen.filter(({ isBorrowed }) => !isBorrowed) : seen;
    const closingsOf = (opening: Change): Change[] => same.filter((other) => other.isClosed && closes(other, opening));
    const left = openings.filter((opening) => !closingsOf(opening).some(isSeen));
    const item = left.find(({ work }) => work === own) ?? left.sort((a, b) => b.entry.time - a.entry.time)[0];
    if (!item) return [];
    // A decision that one branch withdraws from another still stands for all other branches.
    const elsewhere = closingsOf(item).find((closing) =>
      closing.work === item.work || (item.section !== "decisions" && hasSurvived(closing, item))
    );
    return [{ ...item, closedOn: elsewhere?.work.name }];
  }).sort((a, b) => a.entry.time - b.entry.time);
}

/** The ids of the sessions that wrote an item. */
export function authorsOf({ entry: { log, stub }, text }: Change): string[] {
  return log ? authorsIn(log).get(comparable(text)) ?? log.sessions : stub?.session ? [stub.session] : [];
}
