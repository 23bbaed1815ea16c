import type { Pattern } from "../core/pattern.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { conversation, forkedFrom, type Step, type StepQuery } from "../index/query/conversation.ts";
import { messagesBeside, messagesOf, type Said } from "../index/query/messages.ts";
import { sessionsWithIds } from "../index/query/sessions.ts";
import { type Access, masked } from "./access.ts";
import type { OpenSessions } from "./open_sessions.ts";

/** The part of the Store that tells what was said and done in one session. */
export class Conversations {
  constructor(private readonly access: Access, private readonly open: OpenSessions) {}

  /** A session's own steps in order. */
  async steps(session: Session, query: StepQuery = {}): Promise<Step[]> {
    const hides = query.kinds?.includes("command") === false ? undefined : await this.access.commandFilter();
    const steps = await this.access.ask(
      { depth: "ids", about: [sessionKey(session)] },
      (index) => conversation(index, session, query),
    );
    const hidden = hides?.(steps.map(({ kind, text }) => kind === "command" ? text : ""));
    const shown = steps.filter(({ kind }, at) => kind !== "command" || !hidden?.[at]);
    return masked(shown).map((step) => ({ ...step, status: step.status && this.open.statusNow(step.status, session) }));
  }

  /** The first `count` prompts and replies, or the last if `count` is negative. With a pattern, only matching ones. */
  async messages(session: Session, count: number, pattern?: Pattern): Promise<Said[]> {
    return masked(await this.access.ask({ depth: "none" }, (index) => messagesOf(index, session, count, pattern)));
  }

  /** The `count` messages that follow one, or that precede it if `count` is negative. */
  async messagesBeside(said: Said, count: number): Promise<Said[]> {
    return masked(await this.access.ask({ depth: "none" }, (index) => messagesBeside(index, said, count)));
  }

  /** The sessions from which this one inherited the start of its conversation. */
  originsOf(session: Session): Promise<Session[]> {
    return this.access.askSessions(
      { depth: "ids" },
      (index) => sessionsWithIds(index, forkedFrom(index, session)).filter(({ tool }) => tool === session.tool),
    );
  }
}
