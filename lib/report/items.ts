// Decisions and what is left to do, from handoff logs and from the sessions that have none.
import { statOf } from "../core/files.ts";
import type { Repository } from "../core/repository.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import type { Session } from "../core/session.ts";
import { LogFolders } from "../handoff/folders.ts";
import { authorsOf, type Change, changesOf, keyedItem, standingItems } from "../handoff/items.ts";
import type { LastingSection } from "../handoff/plain_text.ts";
import { substanceOf } from "../handoff/substance.ts";
import { readWork, type Work } from "../handoff/work.ts";
import type { Filter, Step } from "../store/types.ts";

/** A decision, to-do, blocker or open question. */
export interface ReportedItem {
  section: LastingSection;
  /** Masked. */
  text: string;
  time: number;
  /** The branch's name today, or the last that it had. */
  branch: string;
  /** The ids of the sessions that wrote it. What the user noted has none. */
  sessions: string[];
}

/** What a session said within the range. */
export interface Telling {
  session: Session;
  /** Its prompts and replies. */
  steps: Step[];
  /** What was open on the agent's own list at the end. */
  todos: string[];
  /** The time of its last event in the range. */
  time: number;
}

/** Whether any log or draft was written since then. This is much quicker than reading them. */
export function hasLogsSince(repository: Repository, since: number): boolean {
  return new LogFolders(repository).files().some(({ path }) => (statOf(path)?.mtime?.getTime() ?? 0) >= since);
}

/** All that a repository's logs hold. `gone` comes from `Store.goneIds`. */
export function loggedWork(repository: Repository | undefined, gone: Set<string>): Work[] {
  return repository && hasLogsSince(repository, 0) ? readWork(new LogFolders(repository), { gone }) : [];
}

/**
 * The items that logs first recorded within the range, on any branch, and that have not been closed since. They are
 * followed by the items that are found only in the sessions themselves.
 */
export function itemsOf(
  works: Work[],
  tellings: Telling[],
  { since = 0, until = Infinity }: Filter,
): ReportedItem[] {
  const changes = works.flatMap(changesOf);
  const recorded = standingItems(changes, { isSeen: () => true, hasSurvived: () => true })
    .filter(({ entry: { time } }) => time >= since && time <= until).map(itemRecorded);

  // A session's log overrides its transcript, since the log may have reworded an item or closed it.
  const logs = works.flatMap(({ logs }) => logs);
  const isLogged = ({ session, time }: Telling): boolean =>
    logs.some((log) => log.sessions.includes(session.id) && log.time >= time);
  const known = new Set(changes.map(({ key }) => key));
  const told = tellings.filter((telling) => !isLogged(telling)).flatMap(itemsTold);
  const byKey = Map.groupBy(told, ({ section, text }) => keyedItem(section, text).key);
  return [...recorded, ...[...byKey].flatMap(([key, [first]]) => known.has(key) ? [] : first)];
}

function itemRecorded(change: Change): ReportedItem {
  const { section, text, entry, work } = change;
  return { section, text: maskSecrets(text), time: entry.time, branch: work.name, sessions: authorsOf(change) };
}

/** The user's answers to the agent's questions are decisions. */
function itemsTold({ session, steps, todos, time }: Telling): ReportedItem[] {
  const substance = substanceOf({ ...session, todos }, steps);
  const origin = { time, branch: session.branch ?? "", sessions: [session.id] };
  return [
    ...substance.answers.map((text): ReportedItem => ({ section: "decisions", text, ...origin })),
    ...substance.todos.map((text): ReportedItem => ({ section: "todos", text, ...origin })),
  ];
}
