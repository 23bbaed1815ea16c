import { namesIn, statOf } from "../../core/files.ts";
import { dirname } from "../../core/paths.ts";
import type { Keeping } from "../agent.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { MAIN_WIRE, SESSIONS, WIRE } from "./home.ts";
import { EARLIER_STATE, sessionFolder, STATE } from "./layout.ts";

/**
 * The conversation, with its images and plans. The rest of a session's folder is logs, locks, snapshots of files, and
 * the output of commands, which may have any size.
 */
const KEPT = /^(?:(?:session-meta\/)?state\.json|media\/.+|agents\/[^/]+\/(?:wire\.jsonl|(?:blobs|plans?)\/.+))$/;

export const keeping: Keeping = {
  files({ id, home, transcript }) {
    if (!transcript) return { own: [] };
    const folder = `${dirname(sessionFolder(transcript))}/${id}`;
    return { own: keptIn(folder).map((name) => `${folder}/${name}`.slice(home.length + 1)) };
  },
  isTranscript: (path) => path.endsWith(`/${WIRE}`),
  lineMender: () => withoutAlteredSigned,
  accepts(path, id) {
    const [top, , session, ...rest] = path.split("/");
    return top === SESSIONS && session === id && KEPT.test(rest.join("/"));
  },
  /** A session that was moved to another directory is in another project's folder. */
  place(path, { home, transcript }) {
    if (!transcript?.startsWith(`${home}/`)) return path;
    return path.split("/").with(1, transcript.slice(home.length + 1).split("/")[1]).join("/");
  },
};

/** The paths of the files that may be kept, relative to the session's folder. */
function keptIn(folder: string): string[] {
  const below = (name: string): string[] =>
    statOf(`${folder}/${name}`)?.isDirectory
      ? namesIn(`${folder}/${name}`).flatMap((child) => below(`${name}/${child}`))
      : [name];
  const ofAgents = namesIn(`${folder}/agents`)
    .flatMap((agent) => [WIRE, "blobs", "plan", "plans"].map((name) => `agents/${agent}/${name}`));
  const names = new Set([MAIN_WIRE, STATE, EARLIER_STATE, "media", ...ofAgents]);
  return [...names].flatMap(below).filter((name) => KEPT.test(name));
}
