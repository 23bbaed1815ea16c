import { fileChunks } from "../agents/shared/lines.ts";
import { statOf, toBytes } from "../core/files.ts";
import { isWithin } from "../core/paths.ts";
import { fingerprint } from "../core/text.ts";
import type { Index } from "../index/db/database.ts";
import type { Session } from "../index/query/sessions.ts";
import { belongsTo, keepingOf, type Part } from "./parts.ts";

/** A session with all that the archive needs from the index. */
export interface Keepable extends Session {
  /** Of the main conversation. */
  transcripts: string[];
  /** Only their content tells whose subagents some files hold, and the index has read it. */
  subagentFiles: string[];
}

/** What the agent has of a session right now. */
export interface Present {
  parts: Part[];
  /** Their size on disk. */
  bytes: number;
  /** Changes when any of them does. */
  signature: number;
}

export function keepable(index: Index, session: Session): Keepable {
  const filesAs = (role: string): string[] =>
    index.json<string[]>(
      "SELECT json_group_array(path) FROM files WHERE session = ? AND role = ? AND NOT kept",
      session.id,
      role,
    ).filter((path) => isWithin(path, session.home)).sort();
  return { ...session, transcripts: filesAs("main"), subagentFiles: filesAs("subagent") };
}

export async function presentFiles(session: Keepable): Promise<Present> {
  const { id, tool, home, transcript, subagentFiles } = session;
  const keeping = keepingOf(tool);
  const { own, ancestors = [] } = transcript ? await keeping.files(session) : { own: [] };
  const parts: Part[] = [];
  const state: unknown[] = [session.updated, session.name, session.agentTitle];
  let bytes = 0;
  if (keeping.dump) {
    const content = async function* (): AsyncGenerator<Uint8Array> {
      yield toBytes(await keeping.dump!(session));
    };
    parts.push(...own.map((path) => ({ path, content })));
  } else if (transcript) {
    const subagents = subagentFiles.map((path) => path.slice(home.length + 1));
    for (const path of new Set([...own, ...subagents, ...ancestors])) {
      const info = belongsTo(keeping, path, id) ? statOf(`${home}/${path}`) : undefined;
      if (!info?.isFile) continue;
      const plain = keeping.unpack?.(home, path) ?? { path, content: () => fileChunks(`${home}/${path}`, 0) };
      // While the agent compresses a file, it is there in both forms.
      if (plain.path !== path && statOf(`${home}/${plain.path}`)) continue;
      parts.push({ ...plain, ancestor: ancestors.includes(path) || undefined, born: info.birthtime?.getTime() });
      state.push(path, info.size, info.mtime?.getTime());
      bytes += info.size;
    }
  }
  return { parts, bytes, signature: fingerprint(JSON.stringify(state)) };
}
