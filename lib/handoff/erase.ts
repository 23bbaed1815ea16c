import { namesIn, removePath, writeAtomic } from "../core/files.ts";
import { formatFrontMatter } from "../core/front_matter.ts";
import { repositoriesAround } from "../core/repository.ts";
import { withoutSessions } from "./authors.ts";
import { readDraft } from "./draft.ts";
import { formatDraft } from "./draft_format.ts";
import { filesIn, LogFolders, readStored, type StoredFile, withFolderLock } from "./folders.ts";
import { logFiles, readLog } from "./logs.ts";
import { dirsWithLogs, isDraftName, logsDir } from "./names.ts";

/** Erases a session's stubs and its words in logs: in all of ~/.xmarks/logs, and in the repositories around `dirs`. */
export async function eraseFromLogs(id: string, dirs: string[]): Promise<void> {
  const repositories = repositoriesAround([...dirs, ...dirsWithLogs()]);
  const inRepositories = repositories.flatMap((repository) => new LogFolders(repository).strays());
  const files = [...namesIn(logsDir()).flatMap((name) => filesIn(`${logsDir()}/${name}`)), ...inRepositories];
  const mentioning = files.filter((file) => file.name.endsWith(".md") && readStored(file).includes(id));
  for (const folder of new Set(mentioning.map(({ folder }) => folder))) {
    await withFolderLock(folder, () => eraseIn(files.filter((file) => file.folder === folder), id));
  }
}

function eraseIn(files: StoredFile[], id: string): void {
  for (const file of files.filter(({ name }) => isDraftName(name))) {
    const stubs = readDraft(file);
    const others = stubs.filter(({ session }) => session !== id);
    if (others.length < stubs.length) writeAtomic(file.path, formatDraft(others));
  }
  const logs = logFiles(files).map(readLog);
  const remaining = new Map(withoutSessions(logs, new Set([id])).map((log) => [log.path, log]));
  // Start with the newest. If this is interrupted, the older logs still show who wrote the items that were carried
  // over.
  for (const log of logs.reverse()) {
    const rest = remaining.get(log.path);
    if (!rest) removePath(log.path);
    else if (rest !== log) writeAtomic(log.path, formatFrontMatter(rest.fields) + rest.body);
  }
}
