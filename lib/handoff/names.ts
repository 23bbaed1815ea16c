// The names of a repository's folder under ~/.xmarks/logs, and of the files in it.
import { unlessForbidden } from "../core/errors.ts";
import { appendLine, readText, statOf, writeAtomic } from "../core/files.ts";
import { asText, parseObject } from "../core/json.ts";
import { basename, dataDir, realPath } from "../core/paths.ts";
import type { Repository } from "../core/repository.ts";
import { clip, fingerprint } from "../core/text.ts";

const DRAFT_ENDING = ".draft.md";
const LOG_NAME = /^(.+)-(\d{1,9})-(\d{4}-\d\d-\d\d)\.md$/s;

export function logsDir(): string {
  return `${dataDir()}/logs`;
}

/**
 * The file that names a repository's log folder. It is in `.git`, so the logs are still found after a move or rename.
 */
export function noteFile(commonDir: string): string {
  return `${commonDir}/xmarks-logs`;
}

/** The log folder's name, and the path that the repository had when the note was written. */
function noteIn(commonDir: string): { name?: string; place?: string } {
  const [, name, place] = /^(\w[\w.-]*)\n(.*)\n$/s.exec(readText(noteFile(commonDir)) ?? "") ?? [];
  return { name, place };
}

/**
 * The name of a repository's folder under ~/.xmarks/logs. If none is noted, it is derived from the path and the remote,
 * so that a fresh clone at the same path finds the logs again. A copy of a repository starts without logs, and so does
 * a new one without a remote.
 */
export function folderNameOf({ commonDir }: Repository): string {
  const { name, place } = noteIn(commonDir);
  const isCopy = place && realPath(place) !== commonDir && unlessForbidden(() => noteIn(place))?.name === name;
  if (name && !isCopy) return name;
  const info = statOf(commonDir);
  const origin = /^\s*url *= *(.*)/m.exec(readText(`${commonDir}/config`) ?? "")?.[1] ??
    `${info?.ino} ${info?.birthtime?.getTime()}`;
  return startOfFolderName(commonDir) + fingerprint(`${commonDir.normalize()} ${origin}`).toString(36);
}

/** How the name of a repository's folder starts, unless another is noted. */
export function startOfFolderName(commonDir: string): string {
  const stem = basename(commonDir.replace(/\/\.(?:git|bare)$/, "")).match(/[A-Za-z0-9]+/g)?.join("-") ?? "repository";
  return `${clip(stem, 40)}-`;
}

function repositoriesFile(): string {
  return `${logsDir()}/repositories.jsonl`;
}

/** Every repository that has had logs. Sessions alone may not lead to them, since their worktrees can be deleted. */
export function dirsWithLogs(): string[] {
  const lines = unlessForbidden(() => readText(repositoriesFile()))?.split("\n") ?? [];
  return lines.flatMap((line) => asText(parseObject(line)?.dir) ?? []);
}

export function rememberRepository({ commonDir, mainRoot }: Repository, name: string): void {
  try {
    if (!dirsWithLogs().includes(mainRoot)) appendLine(repositoriesFile(), JSON.stringify({ dir: mainRoot }));
    if (noteIn(commonDir).place !== commonDir) writeAtomic(noteFile(commonDir), `${name}\n${commonDir}\n`);
  } catch {
    // Sandboxes make these files read-only. The folder's name can still be derived from the repository's path.
  }
}

export function draftName(branch: string): string {
  return branch + DRAFT_ENDING;
}

export function isDraftName(name: string): boolean {
  return name.endsWith(DRAFT_ENDING);
}

export function branchOfDraft(name: string): string {
  return name.slice(0, -DRAFT_ENDING.length);
}

export function logName(branch: string, number: number, date: string): string {
  return `${branch}-${String(number).padStart(5, "0")}-${date}.md`;
}

/** What the name `BRANCH-NNNNN-YYYY-MM-DD.md` says. */
export function parseLogName(name: string): { branch: string; number: number; date: string } | undefined {
  const [, branch, number, date] = LOG_NAME.exec(name) ?? [];
  return branch ? { branch, number: Number(number), date } : undefined;
}
