// The names of a repository's folder under ~/.xmarks/logs, and of the files in it.
import { appendLine, readText, statOf } from "../core/files.ts";
import { basename, dataDir } from "../core/paths.ts";
import type { Repository } from "../core/repository.ts";
import { clip, fingerprint } from "../core/text.ts";

const DRAFT_ENDING = ".draft.md";
const LOG_NAME = /^(.+)-(\d{1,9})-(\d{4}-\d\d-\d\d)\.md$/s;

export function logsDir(): string {
  return `${dataDir()}/logs`;
}

/** This note moves with the repository, and so keeps its logs with it when its folder is renamed. */
function noteFile({ commonDir }: Repository): string {
  return `${commonDir}/xmarks-logs`;
}

/** Without a note, the name follows from the place and the remote, so that a fresh clone there finds the logs again. */
export function folderNameOf(repository: Repository): string {
  const noted = /^(\w[\w.-]*)\n$/.exec(readText(noteFile(repository)) ?? "")?.[1];
  if (noted) return noted;
  const { commonDir } = repository;
  const remote = /^\s*url *= *(.*)/m.exec(readText(`${commonDir}/config`) ?? "")?.[1] ?? "";
  const stem = basename(commonDir.replace(/\/\.(?:git|bare)$/, "")).match(/[A-Za-z0-9]+/g)?.join("-") ?? "repository";
  return `${clip(stem, 40)}-${fingerprint(`${commonDir.normalize()} ${remote}`).toString(36)}`;
}

export function rememberFolderName(repository: Repository, name: string): void {
  try {
    if (!statOf(noteFile(repository))) appendLine(noteFile(repository), name);
  } catch {
    // Sandboxes keep .git read-only. The name still follows from the place.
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
