// Which sessions edited a file or made a commit. What a rewind dropped from a conversation still happened on disk.
import { mayCommit } from "../../agents/events.ts";
import { isWithin } from "../../core/paths.ts";
import { HOUR } from "../../core/time.ts";
import type { Index } from "../db/database.ts";
import { FILE_OF_EVENT, IDS_PER_FILE } from "../db/schema.ts";

export interface Commit {
  id: string;
  /** The author's time, which an amend or a rebase keeps. Absent if git does not know the commit. */
  time?: number;
  subject?: string;
}

interface CommitCommand {
  session: string;
  dir: string | null;
  text: string;
  started: number;
  /** When the agent next spoke: the command had ended by then. */
  ended: number | null;
}

/** Git rounds its times down to the second. */
const SLACK_MILLISECONDS = 1000;

/** The keys of the sessions that edited one of these paths, or a file below one. */
export function sessionsThatEdited(index: Index, paths: string[]): string[] {
  const folders = paths.map((path) => path.replace(/\/?$/, "/"));
  return index.json(
    `SELECT json_group_array(DISTINCT f.session) FROM edits e ${FILE_OF_EVENT}
     WHERE (${folders.map(() => "instr(e.text || '/', ?) = 1").join(" OR ")}) AND NOT e.duplicate`,
    ...folders,
  );
}

/** The keys of the sessions that made these commits of the repository that has these worktrees. */
export function sessionsThatCommitted(index: Index, commits: Commit[], worktrees: string[]): string[] {
  const reported = index.json<[string, string][]>(
    `SELECT json_group_array(json_array(f.session, e.commits)) FROM commands e ${FILE_OF_EVENT}
     WHERE e.commits IS NOT NULL AND NOT e.duplicate`,
  ).flatMap(([session, ids]) => ids.split(" ").map((id) => ({ session, id })));
  let commands: CommitCommand[] | undefined;
  return commits.flatMap((commit) => {
    const byId = reported.filter(({ id }) => commit.id.startsWith(id) || id.startsWith(commit.id));
    if (byId.length > 0) return byId.map(({ session }) => session);
    commands ??= commitCommands(index, worktrees);
    return commands.findLast((command) => couldHaveMade(command, commit))?.session ?? [];
  });
}

/** `git commit -q` reports no id and a rebase changes it, but the command held the subject and ran at that time. */
function couldHaveMade({ text, started, ended }: CommitCommand, { time, subject }: Commit): boolean {
  return !!time && !!subject && time > started - SLACK_MILLISECONDS && time <= (ended ?? started + HOUR) &&
    text.replaceAll("\\", "").includes(subject.replaceAll("\\", ""));
}

/** Oldest first. */
function commitCommands(index: Index, worktrees: string[]): CommitCommand[] {
  return index.json<CommitCommand[]>(
    `SELECT json_group_array(json_object('session', s.key, 'dir', coalesce(e.cwd, s.dir), 'text', e.text,
       'started', e.time, 'ended', (SELECT time FROM replies
         WHERE id > e.id AND id < (f.id + 1) * ${IDS_PER_FILE} ORDER BY id LIMIT 1)))
     FROM commands e ${FILE_OF_EVENT} CROSS JOIN sessions s ON s.key = f.session
     WHERE instr(e.text, 'commit') AND NOT e.duplicate AND e.status <> 'refused' AND f.role <> 'reports'`,
  ).filter(({ dir, text }) => mayCommit(text) && worktrees.some((root) => isWithin(dir ?? "", root)))
    .sort((a, b) => a.started - b.started);
}
