import { statOf } from "../../core/files.ts";
import { asObject } from "../../core/json.ts";
import type { Keeping } from "../agent.ts";
import { sideObject } from "../shared/side_files.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { employerOf, findTranscript, headerOf, idOf, settingsFileOf } from "./layout.ts";

const SESSION_FILE = /^sessions\/(?:[^/]+\/)?[^/]+\.(?:jsonl|settings\.json)$/;

/** A file stays in its folder when the project moves: Droid appends in the folder of the directory where it began. */
export const keeping: Keeping = {
  files({ id, home, transcript }, transcripts) {
    if (!transcript) return { own: [] };
    // The set grows while it is walked, and so reaches the subagents of subagents.
    const own = new Set([transcript, ...transcripts.filter((path) => path.startsWith(`${home}/`))]);
    for (const path of own) {
      for (const child of Object.keys(asObject(sideObject(settingsFileOf(path)).childInclusiveTokenUsageBySessionId))) {
        const found = findTranscript(child, path, home);
        if (found && employerOf(headerOf(found), found, home) === id) own.add(found);
      }
    }
    const paths = new Set([...own].flatMap((path) => [path, settingsFileOf(path)]));
    return { own: [...paths].filter(statOf).map((path) => path.slice(home.length + 1)) };
  },
  /** A subagent's files are named after its own id. */
  accepts(path, id) {
    const named = idOf(path.replace(/\.settings\.json$/, ""));
    return SESSION_FILE.test(path) && (named === id || /^[0-9a-f-]{36}$/.test(named));
  },
  isTranscript: (path) => path.endsWith(".jsonl"),
  rewritesFirstLine: true,
  lineMender: () => withoutAlteredSigned,
};
