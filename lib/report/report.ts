import { daysFrom } from "../core/dates/days.ts";
import { isWithin } from "../core/paths.ts";
import { type Repository, worktreesOf } from "../core/repository.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { type Session, sessionKey, textsAbout } from "../core/session.ts";
import type { Slice } from "../core/usage.ts";
import { withPossibleLogs } from "../handoff/folders.ts";
import { substantialReply } from "../handoff/substance.ts";
import type { Work } from "../handoff/work.ts";
import { Conversations } from "../store/conversations.ts";
import type { Store } from "../store/store.ts";
import type { Filter, Step } from "../store/types.ts";
import { Usage } from "../store/usage.ts";
import { distinctCommits, type ReportedCommit } from "./commits.ts";
import { hasLogsSince, itemsOf, loggedWork, type ReportedItem, type Telling } from "./items.ts";
import { type Project, projectsOfSessions } from "./projects.ts";

export interface ReportedSession {
  session: Session;
  /** What it did within the range. Never empty. */
  slices: Slice[];
  /** The model's summary, or else the last reply in the range that says something, which is Markdown. */
  summary?: string;
  commits: ReportedCommit[];
}

export interface ProjectReport {
  /** See `Project`. */
  path: string;
  /** In the order in which they began within the range. */
  sessions: ReportedSession[];
  items: ReportedItem[];
}

const [SUNDAY, SATURDAY] = [0, 6];
/** Only this many of a session's last messages are read, so that a huge one does not slow the report down. */
const MESSAGES_READ = 400;
/** If the last reply is no longer than this, such as "Done.", the summary in the session's log is preferred. */
const SHORT_REPLY = 40;

/** The start of the last weekday, Monday to Friday, before the day of `time`. */
export function lastWorkingDay(time: number): number {
  const { start } = daysFrom(new Date(time), -1);
  return [SUNDAY, SATURDAY].includes(start.getDay()) ? lastWorkingDay(start.getTime()) : start.getTime();
}

/** What happened within the filter's range, by project and unsorted. A `limit` keeps only the latest sessions. */
export async function gatherReport(store: Store, filter: Filter, limit?: number): Promise<ProjectReport[]> {
  const slices = Map.groupBy(await store.part(Usage).slices(filter), ({ session }) => session);
  const slicesOf = (session: Session): Slice[] => slices.get(sessionKey(session))!;
  const sessions = await store.sessions({ keys: [...slices.keys()], limit });
  sessions.sort((a, b) => slicesOf(a)[0].first - slicesOf(b)[0].first);
  const projects = await projectsOfSessions(store);
  const byProject = Map.groupBy(sessions, (session) => projects.get(sessionKey(session)) ?? { path: "" });
  const chosen = limit === undefined ? filter : { ...filter, keys: sessions.map(sessionKey) };
  const distinct = [...new Set(projects.values())];
  const logged = new Set<Repository | undefined>(
    withPossibleLogs(distinct.flatMap(({ repository }) => repository ?? [])),
  );
  for (const project of distinct.filter(({ repository }) => logged.has(repository))) {
    if (!byProject.has(project) && mayHaveNotes(project, chosen)) byProject.set(project, []);
  }

  const gone = await store.goneIds();
  const made = await store.part(Usage).commits(sessions.map(sessionKey), filter);
  const reports: ProjectReport[] = [];
  for (const [{ path, repository }, own] of byProject) {
    const keys = new Set(own.map(sessionKey));
    const commits = distinctCommits(made.filter(({ session }) => keys.has(session)), repository);
    const tellings: Telling[] = [];
    for (const session of own) tellings.push(await tellingOf(store, session, slicesOf(session), filter));
    const works = logged.has(repository) ? loggedWork(repository, gone) : [];
    reports.push({
      path,
      sessions: tellings.map(({ session, steps }) => ({
        session,
        slices: slicesOf(session),
        summary: summaryOf(session, steps, works, filter),
        commits: commits.filter((commit) => commit.session === sessionKey(session)),
      })),
      items: itemsOf(works, tellings, filter).filter((item) => passes(item, own, chosen)),
    });
  }
  return reports.filter(({ sessions, items }) => sessions.length + items.length > 0);
}

function summaryOf(session: Session, steps: Step[], works: Work[], filter: Filter): string | undefined {
  if (session.detail && !hasGoneOn(session, filter)) return session.detail;
  const [reply] = substantialReply(steps);
  if (reply?.length > SHORT_REPLY) return reply;
  const { since = 0, until = Infinity } = filter;
  const log = works.flatMap(({ logs }) => logs)
    .findLast(({ sessions, time }) => sessions.includes(session.id) && time >= since && time <= until);
  // A log that was written automatically may only repeat the session's title.
  const isNews = log?.tldr && !textsAbout(session).some((text) => text.startsWith(log.tldr.replace(/…$/, "")));
  return isNews ? maskSecrets(log.tldr) : reply;
}

/** Whether the session continued after the range. Its summary and to-do list then describe a later time. */
function hasGoneOn({ updated = 0 }: Session, { until = Infinity }: Filter): boolean {
  return updated > until;
}

async function tellingOf(store: Store, session: Session, slices: Slice[], filter: Filter): Promise<Telling> {
  const { since, until } = filter;
  const steps = await store.part(Conversations).steps(session, {
    kinds: ["prompt", "reply"],
    last: MESSAGES_READ,
    since,
    until,
  });
  const todos = hasGoneOn(session, filter) ? [] : session.todos ?? [];
  return { session, steps, todos, time: Math.min(slices.at(-1)!.last, session.updated ?? Infinity) };
}

/** Whether the filter selects particular sessions. If so, notes that belong to no session are left out. */
function picksSessions({ since: _since, until: _until, dirs: _dirs, branch: _branch, ...others }: Filter): boolean {
  return Object.values(others).some(Boolean);
}

/** A repository can have news without a session, from `log note` or `log write` in a shell. */
function mayHaveNotes({ repository }: Project, filter: Filter): boolean {
  if (!repository || picksSessions(filter)) return false;
  const isWanted = filter.dirs?.some((dir) => worktreesOf(repository).some((top) => isWithin(top, dir))) ?? true;
  return isWanted && hasLogsSince(repository, filter.since ?? 0);
}

function passes({ sessions: authors, branch }: ReportedItem, shown: Session[], filter: Filter): boolean {
  if (shown.some(({ id }) => authors.includes(id))) return true;
  if (picksSessions(filter) || (filter.dirs && authors.length > 0)) return false;
  return filter.branch === undefined || filter.branch === branch;
}
