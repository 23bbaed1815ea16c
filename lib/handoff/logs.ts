import { statOf } from "../core/files.ts";
import { type FrontMatter, listOf, splitFrontMatter, textOf } from "../core/front_matter.ts";
import { type LogFolders, readStored, type StoredFile } from "./folders.ts";
import { parseBody, type Sections } from "./log_body.ts";
import { parseLogName } from "./names.ts";

export interface LogFile extends StoredFile {
  branch: string;
  number: number;
  date: string;
}

/** A log's text is as the file has it: not masked. */
export interface Log extends LogFile {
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

/** A branch's last logs that were written here rather than brought by git, oldest first. */
export function ownLogs(folders: LogFolders, branch: string, count: number): Log[] {
  return logFiles(folders.files(), branch).filter((file) => !folders.isTracked(file)).slice(-count).map(readLog);
}

export function readLog(file: LogFile): Log {
  const { fields, body } = splitFrontMatter(readStored(file));
  return logOf(file, fields, body);
}

export function logOf({ folder, name, path, branch, number, date }: LogFile, fields: FrontMatter, body: string): Log {
  let sections: Sections | undefined;
  return {
    ...{ folder, name, path, branch, number, date },
    fields,
    body,
    stage: textOf(fields.get("stage")).replace(/ +#.*/, ""),
    time: Date.parse(textOf(fields.get("written"))) || (statOf(path)?.mtime?.getTime() ?? 0),
    head: /^[0-9a-f]+$/.exec(textOf(fields.get("head")))?.[0],
    sessions: listOf(fields.get("agent_sessions")),
    // The commit hook has no time for bodies.
    get sections(): Sections {
      return sections ??= parseBody(body);
    },
    get tldr(): string {
      return textOf(fields.get("tldr")) || (this.sections.done[0]?.text ?? "");
    },
  };
}
