import { asText } from "../../core/json.ts";
import { basename, dirname } from "../../core/paths.ts";
import type { Keeping } from "../agent.ts";
import { fileChunks } from "../shared/lines.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { fixedFolders, folderOf, headerOf, isInUsualPlace, sessionInName } from "./layout.ts";

export const keeping: Keeping = {
  /** A transcript that lies elsewhere is kept as if it were in its usual place. */
  files({ home, dir = "", transcript }, transcripts) {
    if (!transcript) return { own: [] };
    if (!isInUsualPlace(transcript, home)) return { own: [`${folderOf(dir)}/${basename(transcript)}`] };
    const own = [transcript, ...transcripts].filter((path) => isInUsualPlace(path, home));
    return { own: own.map((path) => path.slice(home.length + 1)) };
  },
  locate(path, { home, transcript }) {
    if (transcript && isInUsualPlace(transcript, home)) return `${home}/${path}`;
    const folder = transcript ? dirname(transcript) : fixedFolders(home)[0];
    return folder ? `${folder}/${basename(path)}` : `${home}/${path}`;
  },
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
    const name = nameOf(path, id);
    if (transcript && isInUsualPlace(transcript, home)) return `${dirname(transcript).slice(home.length + 1)}/${name}`;
    return `${dir && (moved || transcript) ? folderOf(dir) : dirname(path)}/${name}`;
  },
  lineMender: () => withoutAlteredSigned,
};

function nameOf(path: string, id: string): string {
  return sessionInName(path) ? basename(path) : `1970-01-01T00-00-00-000Z_${id}.jsonl`;
}
