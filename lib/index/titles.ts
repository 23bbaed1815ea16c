import { usesModelSummaries } from "../core/settings.ts";
import { clip } from "../core/text.ts";
import { type Index, storable } from "./db/database.ts";
import type { SessionInfo } from "./refresh/describe.ts";

/** The most that completion shows beside a word. */
export const CAPTION_LENGTH: number = 70;

export function titleOf(info: SessionInfo, withAgentTitle: boolean): string | undefined {
  return info.note ?? info.name ?? info.modelSummary ?? (withAgentTitle ? info.agentTitle : undefined) ??
    info.firstPrompt;
}

/** All that describes a session, apart from its conversation. */
export function textsAbout(info: SessionInfo): string[] {
  const { note, name, modelSummary, detail, agentTitle, firstPrompt, bookmarks = [] } = info;
  return [note, name, modelSummary, detail, agentTitle, firstPrompt, ...bookmarks].filter((text) => text !== undefined);
}

/** The start of the title as it is stored: with the agent's own title, and without it if that differs. */
export function captionsOf(info: SessionInfo): [caption: string, plain: string | null] {
  const [caption, plain] = [true, false].map((withAgentTitle) =>
    storable(clip(titleOf(info, withAgentTitle) ?? "", CAPTION_LENGTH))
  );
  return [caption, plain === caption ? null : plain];
}

/** The newest hashes that start with `typed`, each with the start of its title. This reads no session's row. */
export function captionedHashes(index: Index, typed: string, limit: number): [hash: string, caption: string][] {
  return index.json(
    `SELECT json_group_array(json_array(hash, ${usesModelSummaries() ? "caption" : "coalesce(plain_caption, caption)"}))
     FROM (SELECT hash, caption, plain_caption FROM sessions INDEXED BY sessions_captions
       WHERE listed = 1 AND hash BETWEEN ?1 AND ?1 || char(1114111) ORDER BY updated DESC, id DESC LIMIT ?2)`,
    typed,
    limit,
  );
}
