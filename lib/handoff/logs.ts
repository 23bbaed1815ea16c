import { statOf } from "../files.ts";
import { type FrontMatter, listOf, splitFrontMatter, textOf } from "./front_matter.ts";
import { parseBody, type Sections } from "./log_body.ts";
import { readStored, type Store, type StoredFile } from "./store.ts";

/** What the name `BRANCH-NNNNN-YYYY-MM-DD.md` says. */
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

const LOG_NAME = /^(.+)-(\d{1,9})-(\d{4}-\d\d-\d\d)\.md$/s;

export function logName(branch: string, number: number, date: string): string {
  return `${branch}-${String(number).padStart(5, "0")}-${date}.md`;
}

/** The logs of one branch or of all, in the order of their numbers. */
export function logFiles(store: Store, onlyBranch?: string): LogFile[] {
  const byName = new Map<string, LogFile>();
  for (const file of store.files()) {
    const [, branch, number, date] = LOG_NAME.exec(file.name) ?? [];
    if (!branch || byName.has(file.name) || (onlyBranch ?? branch) !== branch) continue;
    byName.set(file.name, { ...file, branch, number: Number(number), date });
  }
  return [...byName.values()].sort((a, b) => a.number - b.number || (a.name < b.name ? -1 : 1));
}

/** A branch's last logs that were written here rather than brought by git, oldest first. */
export function ownLogs(store: Store, branch: string, count: number): Log[] {
  return logFiles(store, branch).filter((file) => !store.isTracked(file)).slice(-count).map(readLog);
}

export function readLog(file: LogFile): Log {
  const { fields, body } = splitFrontMatter(readStored(file));
  let sections: Sections | undefined;
  return {
    ...file,
    fields,
    body,
    stage: textOf(fields.get("stage")).replace(/ +#.*/, ""),
    time: Date.parse(textOf(fields.get("written"))) || (statOf(file.path)?.mtime?.getTime() ?? 0),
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

/** Every branch's logs, oldest first. */
export function allLogs(store: Store, onlyBranch?: string): Log[] {
  return logFiles(store, onlyBranch).map(readLog).sort((a, b) =>
    a.date === b.date ? a.time - b.time : a.date < b.date ? -1 : 1
  );
}
