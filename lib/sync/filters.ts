// The filters of a sync are tested on every machine that a session passes, so they name nothing that is local to one.
import { findAgent } from "../agents/registry.ts";
import { accountOf } from "../agents/shared/homes.ts";
import { repositoryOf } from "../archive/whereabouts.ts";
import { UserError } from "../core/errors.ts";
import { asInteger, asText, isObject, type JsonObject } from "../core/json.ts";
import { absolute, homeDir, isWithin } from "../core/paths.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { formatLocal } from "../core/time.ts";
import { isSameTag } from "../marks/rows.ts";

export interface Filters {
  agent?: string;
  account?: string;
  branch?: string;
  /** In or below any of these, with `~` for the home, or else in a clone of `remote`. */
  dirs?: string[];
  remote?: string;
  /** The id of the machine on which the session began. */
  host?: string;
  /** The keys of sessions. */
  sessions?: string[];
  starred?: true;
  tags?: string[];
  since?: number;
  until?: number;
}

const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(asText);
const CHECKS: Record<keyof Filters, (value: unknown) => unknown> = {
  agent: asText,
  account: asText,
  branch: asText,
  dirs: isTexts,
  remote: asText,
  host: asText,
  sessions: isTexts,
  starred: (value) => value === true,
  tags: isTexts,
  since: (value) => asInteger(value) !== undefined,
  until: (value) => asInteger(value) !== undefined,
};

/** A filter that is not understood is an error, because without it too much would be sent. */
export function checkedFilters(value: unknown = {}): Filters {
  const isKnown = ([name, given]: [string, unknown]): unknown =>
    Object.hasOwn(CHECKS, name) && CHECKS[name as keyof Filters](given);
  if (isObject(value) && Object.entries(value).every(isKnown)) return value;
  throw new UserError(`cannot follow the filters ${JSON.stringify(value)}; mend hosts.json, or update xmarks`);
}

export function isEmpty(filters: Filters): boolean {
  return Object.keys(filters).length === 0;
}

/** The filters as they would be typed. */
export function describeFilters(
  { dirs, remote: _, sessions = [], tags = [], starred, since, until, ...others }: Filters,
): string {
  return [
    ...Object.entries(others).map(([name, value]) => `--${name} ${value}`),
    dirs && `--dir ${dirs[0]}`,
    ...sessions.map((key) => `--session ${key}`),
    starred && "--starred",
    ...tags.map((tag) => `--tag ${tag}`),
    since && `--since "${formatLocal(since)}"`,
    until && `--until "${formatLocal(until)}"`,
  ].filter(Boolean).join(" ");
}

/** The account in which the session began, whichever it is in here. */
export function accountOfOrigin({ tool, home }: Session, row: JsonObject | undefined): string {
  return asText(row?.host_account) ?? accountOf(findAgent(tool)?.homes, home);
}

export function isInPlace({ dirs, remote }: Filters, dir: string | undefined, remoteOf: () => unknown): boolean {
  if (!dirs) return true;
  return dirs.some((each) => dir && isWithin(dir, absolute(each, homeDir()))) || (!!remote && remote === remoteOf());
}

/** `ownId` is this machine's. */
export function passes(filters: Filters, session: Session, row: JsonObject | undefined, ownId: string): boolean {
  const { tool, branch, dir, starred, tags = [], updated = 0, started = updated } = session;
  const facts = {
    agent: tool,
    account: accountOfOrigin(session, row),
    branch,
    host: row?.host_id ?? ownId,
    starred,
  };
  return Object.entries(facts).every(([name, fact]) => (filters[name as keyof Filters] ?? fact) === fact) &&
    (filters.sessions?.includes(sessionKey(session)) ?? true) &&
    (filters.tags ?? []).every((tag) => tags.some((own) => isSameTag(own, tag))) &&
    updated >= (filters.since ?? 0) && started <= (filters.until ?? Infinity) &&
    isInPlace(filters, dir, () => repositoryOf(session).remote);
}
