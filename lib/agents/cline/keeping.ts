import { namesIn } from "../../core/files.ts";
import { basename, dirname } from "../../core/paths.ts";
import type { Keeping } from "../agent.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { COMPACTION, MANIFEST, MESSAGES } from "./home.ts";
import { pointManifestHere } from "./manifest.ts";

/** The database is not kept: Cline makes a session's row again from its manifest. */
export const keeping: Keeping = {
  files({ id, home }) {
    const names = new Set([id + MESSAGES, ...namesIn(`${home}/sessions/${id}`)]);
    return { own: [...names].map((name) => `sessions/${id}/${name}`).filter((path) => keeping.accepts(path, id)) };
  },
  isTranscript: (path) => path.endsWith(MESSAGES),
  rewrites: true,
  placed: pointManifestHere,
  lineMender: () => withoutAlteredSigned,
  accepts: (path, id) =>
    dirname(path) === `sessions/${id}` &&
    (path.endsWith(MESSAGES) || [id + MANIFEST, id + COMPACTION].includes(basename(path))),
};
