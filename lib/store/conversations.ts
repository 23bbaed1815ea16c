import type { Pattern } from "../core/pattern.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { Spool } from "../core/spool.ts";
import { fileOf } from "../index/db/schema.ts";
import {
  conversation,
  forkedFrom,
  markedSteps,
  outline,
  type Step,
  type StepMark,
  type StepQuery,
} from "../index/query/conversation.ts";
import { filesWithIds } from "../index/query/details.ts";
import { messagesBeside, messagesOf, type Said } from "../index/query/messages.ts";
import { sessionsWithIds } from "../index/query/sessions.ts";
import { type Access, masked } from "./access.ts";
import { blocksOf, maskedBlocks, shortenedOutput } from "./details/blocks.ts";
import { type DetailedKind, type Details, readDetails } from "./details/read.ts";
import { OpenSessions } from "./open_sessions.ts";

/** Which details are wanted. A long output that is `shortened` lacks its middle. */
export interface DetailQuery {
  output?: "shortened" | "whole";
  diffs?: boolean;
}

export interface DetailedStep extends Step {
  /**
   * What a command printed, or an edit's diff, if that was wanted and the transcript has it. It comes masked, in blocks
   * that are joined by newlines. It can be gone through once, and only until the loop over the steps ends.
   */
  detail?: Iterable<string>;
}

const STEPS_AT_ONCE = 200;

/** The part of the Store that tells what was said and done in one session. */
export class Conversations {
  constructor(private readonly access: Access) {}

  /** A session's own steps in order. */
  async steps(session: Session, query: StepQuery = {}): Promise<Step[]> {
    const steps = await this.access.ask(
      { depth: "ids", about: [sessionKey(session)] },
      (index) => conversation(index, session, query),
    );
    return this.#fitToShow(session, steps);
  }

  /** The same steps without their texts, to choose from for `detailed`. */
  outline(session: Session, query: StepQuery = {}): Promise<StepMark[]> {
    return this.access.ask({ depth: "ids", about: [sessionKey(session)] }, (index) => outline(index, session, query));
  }

  /**
   * These steps of the session, with outputs and diffs from its transcripts or kept copy. Only a few are in memory at a
   * time. `chosen` comes from `outline` or `steps`.
   */
  async *detailed(session: Session, chosen: StepMark[], query: DetailQuery): AsyncGenerator<DetailedStep> {
    using spool = new Spool();
    const details = await this.#detailsOf(chosen, query, spool);
    const detailOf = ({ kind, fingerprint }: Step): Iterable<string> | undefined => {
      if (kind !== "command" && kind !== "edit") return;
      const pieces = details[kind].get(fingerprint);
      if (!pieces) return;
      const blocks = blocksOf(kind, spool.texts(pieces));
      return kind === "command" && query.output === "shortened" ? shortenedOutput(blocks) : maskedBlocks(kind, blocks);
    };
    for (let at = 0; at < chosen.length; at += STEPS_AT_ONCE) {
      const marks = chosen.slice(at, at + STEPS_AT_ONCE);
      const steps = await this.access.ask({ depth: "none" }, (index) => markedSteps(index, marks));
      for (const step of await this.#fitToShow(session, steps)) yield { ...step, detail: detailOf(step) };
    }
  }

  async #detailsOf(chosen: StepMark[], { output, diffs }: DetailQuery, spool: Spool): Promise<Details> {
    const wanted = chosen.filter(({ kind }) => kind === "command" ? output : kind === "edit" && diffs);
    const fileIds = [...new Set(wanted.map(({ id }) => fileOf(id)))];
    const files = await this.access.ask({ depth: "none" }, (index) => filesWithIds(index, fileIds));
    const fingerprints = new Set(wanted.map(({ fingerprint }) => fingerprint));
    const wants = (kind: DetailedKind, step: number): boolean =>
      Boolean(kind === "command" ? output : diffs) && fingerprints.has(step);
    const hides = (output && await this.access.commandFilter()) ?? null;
    return readDetails(files, { wants, hides, spool, warn: this.access.context.warn });
  }

  /** Leaves out the commands that the filter hides, and masks the rest. */
  async #fitToShow(session: Session, steps: Step[]): Promise<Step[]> {
    const hides = steps.some(({ kind }) => kind === "command") ? await this.access.commandFilter() : undefined;
    const hidden = hides?.(steps.map(({ kind, text }) => kind === "command" ? text : ""));
    const shown = steps.filter(({ kind }, at) => kind !== "command" || !hidden?.[at]);
    for (const step of shown) {
      step.status &&= this.access.part(OpenSessions).statusNow(step.status, session);
    }
    return masked(shown);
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
