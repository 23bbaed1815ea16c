// Each host name has its own index and word index. Containers and renamed machines leave theirs behind.
import { namesIn, removePath, statOf } from "../core/files.ts";
import { basename, cacheDir, homeDir, indexFile, realPath } from "../core/paths.ts";
import { DAY } from "../core/time.ts";

/** A machine that shares this home and is in use writes its index more often than this. */
const UNUSED_DAYS = 7;
/** Where every container has a new name, all but so many indexes go after a day. */
const LASTING_INDEXES = 4;

const CACHE_FILE = /^(?:index|words)-(.*)\.db(?:-journal|-part\d+|\.lock)?$/;

/** The files in the cache that belong to one other host. */
export interface OtherIndex {
  paths: string[];
  bytes: number;
  /** When that host last wrote to one of them. */
  used: number;
}

function hostOf(path: string): string | undefined {
  return CACHE_FILE.exec(basename(path))?.[1];
}

/** The most recently used come first. */
export function otherIndexes(folder: string = cacheDir()): OtherIndex[] {
  const ownHost = realPath(folder) === realPath(cacheDir()) ? hostOf(indexFile()) : undefined;
  const others = namesIn(folder).filter((name) => hostOf(name) !== undefined && hostOf(name) !== ownHost);
  return Array.from(Map.groupBy(others, hostOf).values(), (names) => {
    const paths = names.map((name) => `${folder}/${name}`);
    const infos = paths.flatMap((path) => statOf(path) ?? []);
    return {
      paths,
      bytes: infos.reduce((sum, { size }) => sum + size, 0),
      used: Math.max(...infos.map(({ mtime }) => Number(mtime))),
    };
  }).sort((a, b) => b.used - a.used);
}

/** Nobody refreshes these any more, so they would hold the text of expired sessions for ever. */
export function removeUnusedIndexes(): void {
  for (const [nth, { paths, used }] of otherIndexes().entries()) {
    const days = nth < LASTING_INDEXES ? UNUSED_DAYS : 1;
    if (Date.now() - used > days * DAY) paths.forEach(removePath);
  }
}

/** For a deletion. Other hosts' indexes hold the same text, and cannot be edited safely from here. */
export function removeOtherIndexes(): void {
  for (const folder of new Set([cacheDir(), `${homeDir()}/.cache/xmarks`])) {
    // A lock holds no text, and its host may be using it right now.
    otherIndexes(folder).flatMap(({ paths }) => paths).filter((path) => !path.endsWith(".lock")).forEach(removePath);
  }
}
