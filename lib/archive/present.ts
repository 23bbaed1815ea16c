import { fileChunks } from "../agents/shared/lines.ts";
import { UserError } from "../core/errors.ts";
import { statOf, toBytes } from "../core/files.ts";
import { withTilde } from "../core/paths.ts";
import type { Session } from "../core/session.ts";
import { fingerprint } from "../core/text.ts";
import type { Part } from "../marks/kept/pack.ts";
import type { Store } from "../store/store.ts";
import { belongsTo, fileOf, keepingOf } from "./parts.ts";

/** What the agent has of a session right now. */
export interface Present {
  parts: Part[];
  /** Their size on disk. */
  bytes: number;
  /** Changes when any of them does. */
  signature: number;
  /** No main transcript is among the parts, because a restore would refuse its path. */
  lacksTranscript?: boolean;
}

export type Transcripts = Awaited<ReturnType<Store["exactTranscripts"]>>;

/** If the caller passes `transcripts`, the index is not asked for them, which spares a refresh. */
export async function presentFiles(store: Store, session: Session, transcripts?: Transcripts): Promise<Present> {
  const { id, tool, home, transcript } = session;
  // Some subagents' files name their session only in their content, which the index has read.
  const { main, subagents: subagentFiles } = transcripts ?? await store.exactTranscripts(session);
  const keeping = await keepingOf(tool);
  const { own, ancestors = [] } = transcript ? await keeping.files(session, main) : { own: [] };
  const parts: Part[] = [];
  const state: unknown[] = [session.updated, session.name, session.agentTitle];
  let bytes = 0;
  let lacksTranscript = !keeping.dump;
  if (keeping.dump) {
    const content = async function* (): AsyncGenerator<Uint8Array> {
      yield toBytes(await keeping.dump!(session));
    };
    parts.push(...own.map((path) => ({ path, content })));
  } else if (transcript) {
    const subagents = subagentFiles.map((path) => path.slice(home.length + 1));
    for (const path of new Set([...own, ...subagents, ...ancestors])) {
      if (!belongsTo(keeping, path, id)) continue;
      const file = fileOf(keeping, path, session);
      const info = statOf(file);
      if (!info?.isFile) continue;
      if (file === transcript || main.includes(file)) lacksTranscript = false;
      const plain = keeping.unpack?.(home, path) ?? { path, content: () => fileChunks(file, 0) };
      // While the agent compresses a file, it is there in both forms.
      if (plain.path !== path && statOf(fileOf(keeping, plain.path, session))) continue;
      parts.push({ ...plain, ancestor: ancestors.includes(path) || undefined, born: info.birthtime?.getTime() });
      state.push(path, info.size, info.mtime?.getTime());
      bytes += info.size;
    }
  }
  lacksTranscript &&= transcript !== undefined && statOf(transcript) !== undefined;
  return { parts, bytes, signature: fingerprint(JSON.stringify(state)), lacksTranscript };
}

/** Like `presentFiles`, but throws if a copy of them would only seem to hold the conversation. */
export async function filesToCopy(store: Store, session: Session, transcripts?: Transcripts): Promise<Present> {
  const present = await presentFiles(store, session, transcripts);
  if (!present.lacksTranscript) return present;
  const path = JSON.stringify(withTilde(session.transcript!));
  throw new UserError(`${path} could not be restored under that name; rename it like the agent's other transcripts`);
}
