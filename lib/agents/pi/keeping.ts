import { asText } from "../../core/json.ts";
import { basename, dirname } from "../../core/paths.ts";
import type { Keeping } from "../agent.ts";
import { fileChunks } from "../shared/lines.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { folderOf, headerOf, sessionInName } from "./layout.ts";

export const keeping: Keeping = {
  files: ({ home, transcript = "" }, transcripts) => ({
    own: [transcript, ...transcripts].filter((path) => path.startsWith(`${home}/`))
      .map((path) => path.slice(home.length + 1)),
  }),
  isTranscript: () => true,
  accepts: (path, id) => /^sessions\/(?:[^/]+\/)?[^/]+\.jsonl$/.test(path) && (sessionInName(path) ?? id) === id,
  /** An imported file may have any name. It is kept under one that tells its session. */
  unpack(home, path) {
    const id = sessionInName(path) ? undefined : asText(headerOf(`${home}/${path}`).id);
    if (!id) return undefined;
    return {
      path: `${dirname(path)}/${nameOf(path, id)}`,
      async *content() {
        yield* fileChunks(`${home}/${path}`, 0);
      },
    };
  },
  place(path, { id, home, dir, moved, transcript }) {
    const present = transcript?.startsWith(`${home}/sessions/`) ? transcript.slice(home.length + 1) : undefined;
    const folder = moved && dir && !present ? folderOf(dir) : dirname(present ?? path);
    return `${folder}/${nameOf(path, id)}`;
  },
  lineMender: () => withoutAlteredSigned,
};

function nameOf(path: string, id: string): string {
  return sessionInName(path) ? basename(path) : `1970-01-01T00-00-00-000Z_${id}.jsonl`;
}
