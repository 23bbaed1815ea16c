import { findAgent } from "../../agents/registry.ts";
import { sessionKey, type SessionName } from "../../core/session.ts";
import type { Index } from "../db/database.ts";
import { HASH_LENGTH } from "../db/schema.ts";

function hashOf({ id, tool }: SessionName, length: number): string {
  return findAgent(tool)?.hashFrom === "end" ? id.slice(-length) : id.slice(0, length);
}

/** The hash that a session has unless it collides. */
export function stemOf(session: SessionName): string {
  return hashOf(session, HASH_LENGTH);
}

/** Gives each session with this stem the shortest hash that no other of them could have. */
export function assignHashes(index: Index, stem: string): void {
  let rivals = index.all<SessionName & { hash: string }>("SELECT id, tool, hash FROM sessions WHERE stem = ?", stem);
  for (let length = HASH_LENGTH; rivals.length > 0; length++) {
    const byHash = Map.groupBy(rivals, (session) => hashOf(session, length));
    rivals = [];
    for (const [start, holders] of byHash) {
      for (const holder of holders) {
        const twins = holders.filter(({ id }) => id === holder.id).length;
        // Only the agent's name can tell two sessions of one id apart.
        const hash = twins > 1 ? `${start}-${holder.tool}` : start;
        if (holders.length > twins && length < holder.id.length) rivals.push(holder);
        else if (hash !== holder.hash) {
          index.run("UPDATE sessions SET hash = ? WHERE key = ?", hash, sessionKey(holder));
        }
      }
    }
  }
}
