import { findAgent } from "../../agents/registry.ts";
import type { Index } from "../db/database.ts";
import { HASH_LENGTH } from "../db/schema.ts";

interface Named {
  id: string;
  tool: string;
}

function hashOf({ id, tool }: Named, length: number): string {
  return findAgent(tool)?.hashFrom === "end" ? id.slice(-length) : id.slice(0, length);
}

/** The hash that a session has unless it collides. */
export function stemOf(session: Named): string {
  return hashOf(session, HASH_LENGTH);
}

/** Gives each session with this stem the shortest hash that no other of them could have. */
export function assignHashes(index: Index, stem: string): void {
  const sessions = index.all<Named & { hash: string }>("SELECT id, tool, hash FROM sessions WHERE stem = ?", stem);
  let rivals = sessions;
  for (let length = HASH_LENGTH; rivals.length > 0; length++) {
    const byHash = Map.groupBy(rivals, (session) => hashOf(session, length));
    rivals = [];
    for (const [hash, holders] of byHash) {
      for (const holder of holders) {
        if (holders.length > 1 && length < holder.id.length) rivals.push(holder);
        else if (hash !== holder.hash) index.run("UPDATE sessions SET hash = ? WHERE id = ?", hash, holder.id);
      }
    }
  }
}
