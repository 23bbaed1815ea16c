import { UsageError } from "../../core/errors.ts";
import { withTilde } from "../../core/paths.ts";
import { type Session, sessionKey, type SessionName } from "../../core/session.ts";
import { deleteSession } from "../../deletion/delete.ts";
import { isOnlyCopy } from "../../marks/kept/folder.ts";
import type { Store } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { deletedSessionsNamed, onlySession, resolveSession } from "../resolve.ts";
import { cleanLine } from "../view/clean.ts";
import { confirm, say } from "../view/terminal.ts";
import { truncate } from "../view/width.ts";

const TITLE_WIDTH = 52;

export const command: Command = {
  operands: "HASH…",
  maxWords: Infinity,
  about: "Forget sessions for good: their rows, jobs, audit logs, kept copies, handoff logs and indexed text. " +
    "The agent's own transcript stays, and `xs HASH` brings a session back from it.",
  flags: [{ name: "yes", short: "y", help: "do not ask" }],
  async run(args, store) {
    if (!args.allWords.some(Boolean)) throw new UsageError("give the hash of the session to forget; xl lists them");
    const { sessions, deletedBefore } = await lookUp(store, args.allWords);
    warnOfLastCopies(sessions);
    if (sessions.length > 0 && !args.has("yes") && !confirm(question(sessions))) {
      say("aborted");
      return 1;
    }

    for (const [word, session] of deletedBefore) {
      await deleteSession(store, session);
      say(`${cleanLine(word)} was deleted already, and nothing of it is left`);
    }
    for (const session of sessions) {
      await deleteSession(store, session);
      const remark = session.transcript ? `; the agent's transcript stays: ${withTilde(session.transcript)}` : "";
      say(cleanLine(`deleted ${session.hash}${remark}`));
    }
  },
};

/** All words are looked up before anything is deleted, so that a mistake in one of them deletes nothing. */
async function lookUp(
  store: Store,
  words: string[],
): Promise<{ sessions: Session[]; deletedBefore: Map<string, SessionName> }> {
  const sessions = new Map<string, Session>();
  const deletedBefore = new Map<string, SessionName>();
  for (const word of words) {
    const found = [...await store.sessionsNamed(word), ...await store.sessionsNamed(word, { removed: true })];
    const deleted = found.length > 0 ? [] : deletedSessionsNamed(word);
    if (deleted.length === 1) deletedBefore.set(word, deleted[0]);
    else {
      const session = found.length > 0 ? onlySession(found, word) : await resolveSession(store, word);
      sessions.set(sessionKey(session), session);
    }
  }
  return { sessions: [...sessions.values()], deletedBefore };
}

function warnOfLastCopies(sessions: Session[]): void {
  for (const { hash, transcript } of sessions.filter(isOnlyCopy)) {
    const name = sessions.length > 1 ? hash : "this session";
    const lack = transcript ? `lacks ${name}'s newest messages` : `no longer has ${name}`;
    say(`The agent ${lack}: the copy that xmarks kept is the last.`);
  }
}

function question(sessions: Session[]): string {
  const names = sessions.map(({ hash, title = "-" }) => cleanLine(`${hash} (${truncate(title, TITLE_WIDTH)})`));
  if (names.length === 1) return `delete ${names[0]}?`;
  return `${names.map((name) => `  ${name}\n`).join("")}delete these ${names.length} sessions?`;
}
