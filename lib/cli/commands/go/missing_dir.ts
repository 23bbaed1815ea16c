import { dirInClone } from "../../../archive/whereabouts.ts";
import { namesIn, statOf } from "../../../core/files.ts";
import { basename, dirname, homeDir, isWithin, workingDirIfAny } from "../../../core/paths.ts";
import { quotePosix } from "../../../core/quote.ts";
import { findRepository, worktreesOf } from "../../../core/repository.ts";
import type { Session } from "../../../core/session.ts";
import { Conversations } from "../../../store/conversations.ts";
import type { Store } from "../../../store/store.ts";
import { cleanLine } from "../../view/clean.ts";

const SUGGESTIONS = 3;
const EDITS_CHECKED = 20;

/**
 * For a synced session whose directory does not exist here, the matching directory in a local clone, if there is one.
 */
export async function dirOnThisMachine(store: Store, session: Session): Promise<string | undefined> {
  if (!session.host || isFolder(session.dir)) return undefined;
  return dirInClone(session, [workingDirIfAny() ?? "/", ...await store.dirs(), ...nearbyFolders(session.dir ?? "/")]);
}

/** The folders up to two levels below the home directory, and those beside the missing directory. */
function nearbyFolders(gone: string): string[] {
  const inHome = foldersIn(homeDir());
  // On a Mac, looking into these folders makes the system ask for permission.
  const open = inHome.filter((folder) =>
    !/\/(?:Desktop|Documents|Downloads|Library|Movies|Music|Pictures)$/.test(folder)
  );
  return [...foldersIn(dirname(gone)), ...open, ...open.flatMap(foldersIn)];
}

/** Why a session whose directory is gone cannot be resumed, and the commands that would resume it elsewhere. */
export async function missingDirMessage(store: Store, session: Session): Promise<string> {
  const { hash, dir, transcript, kept } = session;
  const missing = `the directory of ${hash} is gone: ${cleanLine(dir ?? "(not recorded)")}`;
  if (!transcript && !kept) return `${missing}; its transcript is gone too, so it cannot be resumed`;
  const clone = dirInClone(session, [workingDirIfAny() ?? "/", ...await store.dirs()]);
  const guesses = dir ? await likelyDirs(store, session, dir) : [];
  const likely = [...new Set([clone ?? [], guesses].flat())].slice(0, SUGGESTIONS);
  if (likely.length === 0) return `${missing}\nto resume it elsewhere: xg ${hash} --dir PATH`;
  const commands = likely.map((place) => `\n  ${cleanLine(`xg ${quotePosix(hash)} --dir ${quotePosix(place)}`)}`);
  return `${missing}\nit may have moved; to resume it there:${commands.join("")}`;
}

/** Where a session whose directory is gone has likely moved, best first. */
async function likelyDirs(store: Store, session: Session, gone: string): Promise<string[]> {
  let lost = gone;
  while (!statOf(dirname(lost)) && dirname(lost) !== lost) lost = dirname(lost);
  const parent = dirname(lost);
  const known = [...new Set([workingDirIfAny(), ...(await store.sessions()).reverse().map(({ dir }) => dir)])]
    .filter((dir): dir is string => isFolder(dir));
  const repositories = known.flatMap((dir) => findRepository(dir) ?? []);
  const nearby = [...foldersIn(parent), ...foldersIn(homeDir())];
  const places = [...known, ...repositories.map(({ root }) => root), ...nearby];

  // Either the topmost missing folder moved, or only the session's own folder below it.
  const tails = [...new Set([gone.slice(parent.length).replace(/^\//, ""), basename(gone)])];
  const sameName = tails.flatMap((tail) =>
    [...places.map(dirname), ...places].map((place) => `${place.replace(/\/$/, "")}/${tail}`)
  );
  const listing = repositories.filter((each) => worktreesOf(each).some((worktree) => isWithin(gone, worktree)));
  // Worktrees lie inside their repository, or beside it under a longer name.
  const beside = foldersIn(parent).filter((folder) => lost.startsWith(folder) && statOf(`${folder}/.git`));
  const checkouts = [...listing.map(({ mainRoot }) => mainRoot), findRepository(parent)?.root, ...beside];

  const edited = (await store.part(Conversations).steps(session, { kinds: ["edit"], last: EDITS_CHECKED }))
    .filter(({ text }) => isWithin(text, gone)).map(({ text }) => text.slice(gone.length));
  const editsIn = (dir: string): number => edited.filter((path) => statOf(dir + path)).length;
  const renamed = places.filter((dir) => editsIn(dir) > edited.length / 2);
  return [...new Set([...sameName, ...checkouts, ...renamed])].filter((dir): dir is string => isFolder(dir))
    .sort((a, b) => editsIn(b) - editsIn(a)).slice(0, SUGGESTIONS);
}

function isFolder(path: string | undefined): boolean {
  return statOf(path ?? "")?.isDirectory === true;
}

function foldersIn(folder: string): string[] {
  try {
    return namesIn(folder).filter((name) => !name.startsWith(".")).map((name) => `${folder.replace(/\/$/, "")}/${name}`)
      .filter(isFolder);
  } catch {
    // A folder that cannot be listed suggests nothing.
    return [];
  }
}
