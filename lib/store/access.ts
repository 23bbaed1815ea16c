import type { Context } from "../core/context.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import type { Session } from "../core/session.ts";
import type { OnProgress } from "../index/current_index.ts";
import type { Index } from "../index/db/database.ts";
import type { Need } from "../index/refresh/survey.ts";
import type { Hides } from "./command_filter.ts";

/** Shows how far some long work has come, and is told when it is over. */
export interface ProgressView {
  update: OnProgress;
  end(): void;
}

export type Part<T> = new (access: Access) => T;

/**
 * What the Store gives its parts to work with. Apart from sessions, nothing that comes through it is masked or filtered
 * yet.
 */
export interface Access {
  context: Context;
  /** Answers a question that only reads, once the index is as current as it needs. */
  ask<T>(need: Need, question: (index: Index) => T): Promise<T>;
  /** The same for a question that gives sessions, which then get their titles. */
  askSessions(need: Need, question: (index: Index) => Session[]): Promise<Session[]>;
  giveTitles(sessions: Session[]): void;
  /** The test of `history.filter`, if there is one. */
  commandFilter(): Promise<Hides | undefined>;
  /** Brings the index's file up to date, from nothing if `rebuilds` is set. Throws if it cannot be written. */
  updateIndexFile(rebuilds: boolean): Promise<void>;
  progress(): ProgressView | undefined;
  part<T>(Part: Part<T>): T;
}

/** Masks the text of each item, except where the index knows that it has no secret. */
export function masked<T extends { text: string; hasSecret?: number | null }>(items: T[]): T[] {
  for (const item of items) if (item.hasSecret !== 0) item.text = maskSecrets(item.text);
  return items;
}
