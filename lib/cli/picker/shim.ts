import { literalPattern } from "../../core/pattern.ts";
import type { Session } from "../../core/session.ts";
import { fold } from "../../core/text.ts";
import type { Store } from "../../store/store.ts";
import type { Filter } from "../../store/types.ts";

export interface Passage {
  place: "prompts" | "replies" | "commands" | "edits" | "errors" | "notes" | "logs";
  id?: number;
  time: number;
  text: string;
}

export interface Ranked {
  matches: { session: Session; passages: Passage[] }[];
  words: string[];
  corrections: { typed: string; used: string }[];
}

/** The sessions that hold the typed words, best first, each with its first passages. */
export async function bestSessions(
  store: Store,
  query: Filter & { text: string; limit: number; passages: number; isTyping: boolean; depth: "none" },
): Promise<Ranked> {
  const words = [...query.text.matchAll(/"([^"]*)"?|\S+/g)].flatMap(([term, phrase]) => fold(phrase ?? term) || [])
    .slice(0, 30);
  const matches = [];
  for (const session of await store.ranked({ ...query, words }, query.depth)) {
    const hits = query.passages
      ? await store.conversations.messages(session, query.passages, literalPattern(words))
      : [];
    const passages = hits.map((hit): Passage => ({ ...hit, place: hit.kind === "prompt" ? "prompts" : "replies" }));
    matches.push({ session, passages });
  }
  return { matches, words, corrections: [] };
}
