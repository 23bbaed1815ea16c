import { statOf } from "../core/files.ts";
import { type FrontMatter, listOf, splitFrontMatter, textOf } from "../core/front_matter.ts";
import { type LogFolders, readStored, type StoredFile } from "./folders.ts";
import { isTrunkName, type Line, type Place } from "./lines.ts";
import { parseBody, type Sections } from "./log_body.ts";
import { parseLogName } from "./names.ts";

export interface LogFile extends StoredFile {
  branch: string;
  number: number;
  date: string;
}

/** A parsed handoff log. Its text is not masked. */
export interface Log extends LogFile, Place {
  fields: FrontMatter;
  body: string;
  stage: string;
  tldr: string;
  /** When it was last written. */
  time: number;
  /** The branch's commit at that time. Only xmarks records it. */
  head?: string;
  /** The ids of the agent sessions that wrote it. */
  sessions: string[];
  sections: Sections;
}

/** The logs of one branch or of all, in the order of their numbers. */
export function logFiles(files: StoredFile[], onlyBranch?: string): LogFile[] {
  const byName = new Map<string, LogFile>();
  for (const file of files) {
    const parts = parseLogName(file.name);
    if (parts && !byName.has(file.name) && (onlyBranch ?? parts.branch) === parts.branch) {
      byName.set(file.name, { ...file, ...parts });
    }
  }
  return [...byName.values()].sort((a, b) => a.number - b.number || (a.name < b.name ? -1 : 1));
}

/** Compares logs by date and then by number, because the numbers can start again when a branch is renamed. */
export function inOrder(a: LogFile, b: LogFile): number {
  return a.date === b.date ? a.number - b.number : a.date < b.date ? -1 : 1;
}

/** The last `count` logs of a line of work, oldest first. Logs that git tracks are left out. */
export function ownLogs(folders: LogFolders, line: Line, count: number): Log[] {
  const logs: Log[] = [];
  const files = logFilesNamedAfter(folders, line).filter((file) => !folders.isTracked(file));
  while (logs.length < count && files.length > 0) {
    const log = readLog(files.pop()!);
    if (line.owns(log)) logs.unshift(log);
  }
  return logs;
}

/** The logs filed under any of a line's names, oldest first. Some may belong to another line with a similar name. */
export function logFilesNamedAfter(folders: LogFolders, { names }: Line): LogFile[] {
  return logFiles(folders.files()).filter((file) => names.some(({ branch }) => branch.name === file.branch))
    .sort(inOrder);
}

export function readLog(file: LogFile): Log {
  const { fields, body } = splitFrontMatter(readStored(file));
  return logOf(file, fields, body);
}

export function logOf({ folder, name, path, branch, number, date }: LogFile, fields: FrontMatter, body: string): Log {
  let sections: Sections | undefined;
  const commitIn = (name: string): string | undefined => /^[0-9a-f]+$/.exec(textOf(fields.get(name)))?.[0];
  const [head, branchId] = [commitIn("head"), textOf(fields.get("branch_id")) || undefined];
  return {
    ...{ folder, name, path, branch, number, date },
    fields,
    body,
    stage: textOf(fields.get("stage")).replace(/ +#.*/, ""),
    time: Date.parse(textOf(fields.get("written"))) || (statOf(path)?.mtime?.getTime() ?? 0),
    head,
    branchId,
    gitBranch: textOf(fields.get("git_branch")) || undefined,
    anchor: branchId ? commitIn("own_commit") : anchorOfOlderLog(branch, fields, head),
    sessions: listOf(fields.get("agent_sessions")),
    // The body is parsed only on demand, to keep the commit hook fast.
    get sections(): Sections {
      return sections ??= parseBody(body);
    },
    get tldr(): string {
      return textOf(fields.get("tldr")) || (this.sections.done[0]?.text ?? "");
    },
  };
}

/** The anchor of a log from 1.0. Its `head` may have been made on another branch, so its last stub's commit is used. */
function anchorOfOlderLog(branch: string, fields: FrontMatter, head: string | undefined): string | undefined {
  if (isTrunkName(branch)) return head === "0" ? undefined : head;
  return listOf(fields.get("stubs")).findLast((key) => /^[0-9a-f]+$/.test(key));
}
