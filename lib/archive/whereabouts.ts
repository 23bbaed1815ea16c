// Where a session ran, in terms that another machine can follow.
import { requireAgent } from "../agents/registry.ts";
import { accountOf, activeHome, distinctFolders, homesInScope } from "../agents/shared/homes.ts";
import { unlessForbidden } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { asText, type JsonObject } from "../core/json.ts";
import { absolute, homeDir, isAbsolute, isWithin, withTilde } from "../core/paths.ts";
import { findRepository, namesOfRepository, repositoriesAround, type Repository } from "../core/repository.ts";
import type { Session } from "../core/session.ts";
import type { Settings } from "../core/settings.ts";
import { clip } from "../core/text.ts";
import type { Manifest } from "../marks/kept/pack.ts";
import { rowFor, type SessionRow } from "../marks/rows.ts";

const MAX_TEXT_LENGTH = 10_000;
/** The name of a repository on one disk, which means nothing elsewhere. */
const LOCAL_IDENTITY = /^\d+@\d+$/;

export function remoteOf(repository: Repository): string | undefined {
  return namesOfRepository(repository).find((name) => !LOCAL_IDENTITY.test(name));
}

/** The remote of the session's repository, and the top of its worktree. */
export function repositoryOf({ dir, repository, worktree }: Session): { remote?: string; worktree?: string } {
  const found = dir && statOf(dir) ? unlessForbidden(() => findRepository(dir)) : undefined;
  if (found) return { remote: remoteOf(found), worktree: found.root };
  return repository && !LOCAL_IDENTITY.test(repository) ? { remote: repository, worktree } : {};
}

/** The part of a manifest's `carried` that `localManifest` and `arrivalRow` read. */
export function whereabouts(session: Session): JsonObject {
  return { homeDir: homeDir(), moved: session.moved, ...repositoryOf(session) };
}

/** The first repository around these directories that has the remote, or that identity. */
export function cloneAmong(dirs: string[], remote: string | undefined): Repository | undefined {
  if (!remote) return undefined;
  return repositoriesAround(dirs.filter(statOf)).find((repository) => namesOfRepository(repository).includes(remote));
}

/** The place that the session's directory has in a clone of its repository around one of `dirs`. */
export function dirInClone({ dir = "", repository, worktree }: Session, dirs: string[]): string | undefined {
  const clone = cloneAmong(dirs, repository);
  const below = clone && worktree && isWithin(dir, worktree) && clone.root + dir.slice(worktree.length);
  return below && statOf(below)?.isDirectory ? below : clone?.root;
}

export function carriedText(value: unknown): string | undefined {
  return asText(value) && clip(value as string, MAX_TEXT_LENGTH);
}

/** A directory below the other machine's home becomes the same one below ours. */
function localDir(value: unknown, { carried }: Manifest): string | undefined {
  const [dir, theirs] = [carriedText(value), asText(carried?.homeDir)];
  const mapped = dir && theirs && theirs !== "/" && isWithin(dir, theirs) ? homeDir() + dir.slice(theirs.length) : dir;
  return mapped && isAbsolute(mapped) ? absolute(mapped) : undefined;
}

function accountIn({ tool, home }: Manifest): string {
  return accountOf(requireAgent(tool).homes, absolute(home, homeDir()));
}

/**
 * The manifest, adapted to this machine. An incoming session never names its own home: it gets the account of the same
 * name, or else the active one.
 */
export function localManifest(settings: Settings, incoming: Manifest, addsAccounts: boolean = false): Manifest {
  const { id, tool, updated, dir, name, title } = incoming;
  const agent = requireAgent(tool);
  const account = distinctFolders(homesInScope(agent, settings, [])).find((each) =>
    accountOf(agent.homes, each) === accountIn(incoming)
  );
  // Between the user's own machines, a work session must not become one of the default account.
  const isFurther = agent.homes.accountMarker && incoming.home === `${agent.homes.usual}-${accountIn(incoming)}`;
  const further = addsAccounts && isFurther && /^[\w.-]+$/.test(accountIn(incoming))
    ? absolute(incoming.home)
    : undefined;
  const added = further && homesInScope(agent, settings, [further]).includes(further) ? further : undefined;
  return {
    id,
    tool,
    home: withTilde(account ?? added ?? activeHome(agent.homes)),
    updated: Math.min(Math.max(updated, 0), Date.now()),
    dir: localDir(dir, incoming),
    name: carriedText(name),
    title: carriedText(title),
  };
}

/** The first row of a session that is new here. */
export function arrivalRow(settings: Settings, incoming: Manifest, addsAccounts: boolean = false): SessionRow {
  const local = localManifest(settings, incoming, addsAccounts);
  const { id, tool, home, dir, updated } = local;
  const { moved, remote, worktree, account } = incoming.carried ?? {};
  const theirAccount = carriedText(account) ?? accountIn(incoming);
  return {
    ...rowFor({ id, tool, hash: id, home: absolute(home, homeDir()), dir, updated }),
    ...(moved === true || dir !== incoming.dir) && { moved_to: dir },
    ...carriedText(remote) && { repository: carriedText(remote), worktree: localDir(worktree, incoming) },
    ...theirAccount !== accountIn(local) && { host_account: theirAccount },
  };
}

/**
 * The row for a session whose transcript is about to name the other machine's directory. It records the directory that
 * the session has here.
 */
export function pinned(row: SessionRow, { dir }: Session, incoming: Manifest): SessionRow {
  return dir && dir !== incoming.dir && statOf(dir) ? { ...row, moved_to: dir, moved_from: undefined } : row;
}
