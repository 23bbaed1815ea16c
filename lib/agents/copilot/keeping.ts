import { namesIn } from "../../core/files.ts";
import { basename, dirname } from "../../core/paths.ts";
import type { Keeping } from "../agent.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { idOfHistoryFile } from "./history_file.ts";
import { EVENTS, HISTORY, SESSIONS, WORKSPACE } from "./home.ts";

/** The rest of a session's folder is locks, snapshots of files, and scratch space of any size. */
const KEPT = [EVENTS, WORKSPACE, "plan.md"];

export const keeping: Keeping = {
  files({ id, home, transcript }) {
    if (!transcript) return { own: [] };
    const folder = `${SESSIONS}/${id}`;
    if (transcript === `${home}/${folder}.jsonl`) return { own: [`${folder}.jsonl`] };
    if (transcript.startsWith(`${home}/${HISTORY}/`)) return { own: [transcript.slice(home.length + 1)] };
    const paths = [folder, `${folder}/checkpoints`]
      .flatMap((parent) => namesIn(`${home}/${parent}`).map((name) => `${parent}/${name}`));
    return { own: paths.filter((path) => keeping.accepts(path, id)) };
  },
  isTranscript: (path) => /\.jsonl?$/.test(path),
  lineMender: () => withoutAlteredSigned,
  accepts(path, id) {
    if (dirname(path) === HISTORY) return idOfHistoryFile(basename(path)) === id;
    const folder = `${SESSIONS}/${id}`;
    const name = path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : "";
    return KEPT.includes(name) || /^checkpoints\/[^/]+\.md$/.test(name) || path === `${folder}.jsonl`;
  },
};
