/** Identifies a session. The id alone is not enough, because two agents may use the same one. */
export interface SessionName {
  /** The agent's name, such as `claude`. */
  tool: string;
  id: string;
}

/**
 * One conversation with an agent. All of its texts are masked, except for the notes and the name that the user typed.
 */
export interface Session extends SessionName {
  /** The short name that users type. */
  hash: string;
  /** The agent's home folder, such as `~/.claude`. Each account has its own. */
  home: string;
  dir?: string;
  branch?: string;
  /** Identifies its repository even after `dir` is moved or deleted. See `namesOfRepository`. */
  repository?: string;
  /** The top of the worktree that held `dir`, if a hook saw it. */
  worktree?: string;
  /** The machine on which it began, if a sync brought it from there. */
  host?: string;
  tags?: string[];
  /** The unfinished items of the agent's own to-do list. */
  todos?: string[];
  /** The time of the plan that the user last approved. */
  approvedPlan?: number;
  /** The first of the next five fields that is set. See `titleOf`. */
  title?: string;
  note?: string;
  /** The name that the user gave it in the agent. */
  name?: string;
  modelSummary?: string;
  agentTitle?: string;
  firstPrompt?: string;
  /** The model's longer summary. */
  detail?: string;
  /** The notes that were replaced or cleared, oldest first. */
  earlierNotes?: string[];
  /** Bookmark names from the earlier xmarks. */
  bookmarks?: string[];
  starred?: boolean;
  /** A scripted run, such as `claude -p`. */
  headless?: boolean;
  prompts?: number;
  started?: number;
  /** The time of the last message, or of the row if there is no transcript. */
  updated?: number;
  /** The row's date as it is written, if it cannot be parsed and the session has no other date. */
  oddDate?: string;
  /** Why it ended. */
  reason?: string;
  /** A hook saw it open and none saw it end: it is still open, or it crashed. */
  unfinished?: boolean;
  /** The exact value of the agent's home variable, such as `CLAUDE_CONFIG_DIR`. Null if unset, absent if unknown. */
  homeVariable?: string | null;
  /** The user chose `dir` in place of `recordedDir`, which is the one that the agent recorded. */
  moved?: boolean;
  recordedDir?: string;
  /** The newest transcript of the main conversation that the agent has. */
  transcript?: string;
  /** The time from which the agent counts the days until it deletes the transcript. */
  idleSince?: number;
  /** The transcript has content, but none that its reader understands. */
  unreadable?: boolean;
  /** The archive has a copy. */
  kept?: boolean;
  /** When xmarks noticed that the user had deleted the transcript, or the session on another machine. */
  removedAt?: number;
}

/** How many days a deleted session, or a copy that a transcript has superseded, can still be brought back. */
export const GRACE_DAYS: number = 30;

/** The session's key, `AGENT:ID`. An agent's name has no colon, so the key can be split again. */
export function sessionKey({ tool, id }: SessionName): string {
  return `${tool}:${id}`;
}

export function nameOfKey(key: string): SessionName {
  const colon = key.indexOf(":");
  return { tool: key.slice(0, colon), id: key.slice(colon + 1) };
}

/** The session's title. Where the user wants no generated titles, `withAgentTitle` is false. */
export function titleOf(session: Partial<Session>, withAgentTitle: boolean): string | undefined {
  const { note, name, modelSummary, agentTitle, firstPrompt } = session;
  return note ?? name ?? modelSummary ?? (withAgentTitle ? agentTitle : undefined) ?? firstPrompt;
}

/** All that describes a session, apart from its conversation. */
export function textsAbout(session: Partial<Session>): string[] {
  const { note, name, modelSummary, detail, agentTitle, firstPrompt, bookmarks = [], tags = [] } = session;
  return [note, name, modelSummary, detail, agentTitle, firstPrompt, ...bookmarks, ...tags].filter((text) =>
    text !== undefined
  );
}

/** What a search takes as a session's notes. Its first prompt is one only if no transcript is left to hold it. */
export function notesOf(session: Session): string[] {
  return textsAbout(session.transcript || session.kept ? { ...session, firstPrompt: undefined } : session);
}

/** This machine's name. A session without a `host` began here. */
export function ownHost(): string {
  return Deno.hostname().split(".")[0];
}
