// What front ends and features need to ask the Store, and what it answers with.
import type { Session } from "../core/session.ts";
import type { CommandRecord } from "../index/query/commands.ts";

export type { Commit } from "../index/query/authorship.ts";
export type { Step, StepMark, StepQuery } from "../index/query/conversation.ts";
export type { Said } from "../index/query/messages.ts";
export type { Hit } from "../index/query/search.ts";
export type { SessionQuery } from "../index/query/sessions.ts";
export type { Filter } from "../index/query/where.ts";
export { HASH_LENGTH } from "../index/db/schema.ts";

/** A command that ran, with its session. */
export interface Run extends CommandRecord {
  session: Session;
  /** False while no end is recorded. `status` then says `running` only if the session is open. */
  hasEnded: boolean;
}
export { stemOf } from "../index/refresh/hashes.ts";
export type { Passage } from "../index/rank/excerpts.ts";
export type { Match, Ranked, RankQuery } from "../index/rank/rank.ts";
export type { Depth } from "../index/refresh/survey.ts";
export { RANKED_PLACES, type RankedPlace } from "../index/words/schema.ts";
export type { DetailedStep, DetailQuery } from "./conversations.ts";
export type { Logs } from "../index/words/watched_logs.ts";
