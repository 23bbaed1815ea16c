import { unlessForbidden } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { listOf } from "../core/front_matter.ts";
import { isWithin } from "../core/paths.ts";
import type { Pattern } from "../core/pattern.ts";
import { repositoriesAround, type Repository } from "../core/repository.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { parseDate } from "../core/time.ts";
import type { Store } from "../store/store.ts";
import type { Filter, Hit } from "../store/types.ts";
import { shownLogs, shownStubs } from "./authors.ts";
import { draftFiles, readDraft } from "./draft.ts";
import { LogFolders, withPossibleLogs } from "./folders.ts";
import { branchNamed } from "./git.ts";
import { FRONT_LISTS } from "./log_input.ts";
import type { Log } from "./logs.ts";
import { dirsWithLogs } from "./names.ts";

/** The `tool` of the placeholder session that is shown for a log whose real session is unknown. */
const STAND_IN = "log";

/** A log, or one stub of a draft, that matches. Its title and text are masked. */
export interface LogMatch {
  path: string;
  branch: string;
  time: number;
  title: string;
  text: string;
  sessions: string[];
  log?: Log;
}

/** Each log and each stub, not masked yet. Every list item has a line of its own. */
function textsIn(folders: LogFolders, gone: Set<string>): LogMatch[] {
  const logs = shownLogs(folders, gone).map((log): LogMatch => {
    const { path, branch, tldr, fields, sessions } = log;
    const lists = [...FRONT_LISTS, "earlier_tldr"].flatMap((name) => listOf(fields.get(name)));
    const body = log.body.replace(/^# Session .*|^### Update .*|<\/?[a-z]+>|^- (?:\[.\] )?/gm, "");
    const time = log.head ? log.time : parseDate(log.date) ?? log.time;
    return { path, branch, time, title: tldr, text: [tldr, ...lists, body].join("\n"), sessions, log };
  });
  const stubs = draftFiles(folders).flatMap((file) =>
    shownStubs(readDraft(file), gone).map(({ branch, time, subject, bullets, session }): LogMatch => ({
      path: file.path,
      branch,
      time: time ?? statOf(file.path)?.mtime?.getTime() ?? 0,
      title: subject,
      text: [subject, ...bullets].join("\n"),
      sessions: session ? [session] : [],
    }))
  );
  return [...logs, ...stubs];
}

/** Oldest first. All words must occur in one log, or in one stub. Without a pattern, all match. */
export function searchFolders(folders: LogFolders, pattern: Pattern | undefined, gone: Set<string>): LogMatch[] {
  const all = textsIn(folders, gone);
  const matches = pattern?.test(all.map(({ text }) => text));
  return all.filter((_, at) => matches?.[at] ?? true).map((match) => ({
    ...match,
    title: maskSecrets(match.title),
    text: maskSecrets(match.text),
  }));
}

/** A match in the handoff logs, as `xf` shows it. */
export interface LogHit extends Hit {
  session: Session;
  log: string;
}

/** The repositories that may have logs, of those in which sessions ran or logs were written and those around `dirs`. */
async function repositoriesInUse(store: Store, dirs: string[]): Promise<Repository[]> {
  return withPossibleLogs(repositoriesAround([...dirs, ...await store.dirs(), ...dirsWithLogs()]));
}

/**
 * Searches the logs of the repositories in which sessions ran, and of the one around `here`. Each hit names the session
 * that wrote the log, or a placeholder if that is unknown. Without a pattern, every log and stub is a hit.
 */
export async function searchLogs(
  store: Store,
  pattern: Pattern | undefined,
  filter: Filter,
  here?: string,
): Promise<LogHit[]> {
  const repositories = await repositoriesInUse(store, [...here ? [here] : [], ...filter.dirs ?? []]);
  if (repositories.length === 0) return [];
  const gone = await store.goneIds();
  const matches = repositories.flatMap(
    (repository) =>
      unlessForbidden(() => searchFolders(new LogFolders(repository), pattern, gone))
        ?.map((match) => ({ ...match, dir: repository.mainRoot })) ?? [],
  ).filter(({ time }) => time >= (filter.since ?? 0) && time <= (filter.until ?? Infinity));

  if (matches.length === 0) return [];
  const known = await store.sessionsWithIds([...new Set(matches.flatMap(({ sessions }) => sessions))]);
  const keys = known.map(sessionKey).filter((key) => filter.keys?.includes(key) ?? true);
  const wanted = await store.sessions({ ...filter, since: undefined, until: undefined, keys, withUnlisted: true });
  return matches.flatMap((match) => {
    const isAuthor = ({ id }: Session): boolean => match.sessions.includes(id);
    const session = known.some(isAuthor) ? wanted.findLast(isAuthor) : standIn(match);
    const isWanted = session && (session.tool !== STAND_IN || standInPasses(session, filter));
    return isWanted ? [{ session, count: 1, time: match.time, text: match.text, log: match.path }] : [];
  });
}

/** Every log and stub, masked, with its session. */
export function allLogTexts(store: Store, here?: string): Promise<LogHit[]> {
  return searchLogs(store, undefined, {}, here);
}

function standIn({ path, dir, branch, time, title }: LogMatch & { dir: string }): Session {
  const unknown = { hash: "-", tool: STAND_IN, home: "", starred: false, headless: false, kept: false };
  return { ...unknown, id: path, dir, branch, updated: time, title };
}

/** Whether a log's placeholder session passes a filter. The filter's times are not checked. */
export function standInPasses({ dir = "", branch }: Session, filter: Filter): boolean {
  return !filter.tool && !filter.homes && !filter.keys && !filter.starred && !filter.tag &&
    (filter.dirs?.some((wanted) => isWithin(dir, wanted)) ?? true) &&
    (filter.branch === undefined || branchNamed(filter.branch).name === branch);
}
