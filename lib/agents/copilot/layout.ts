import { namesIn } from "../../core/files.ts";
import { basename, dirname } from "../../core/paths.ts";
import { sessionNamed } from "../shared/conflict_copies.ts";
import type { Entry } from "../source.ts";
import { idOfHistoryFile } from "./history_file.ts";
import { EVENTS, HISTORY, SESSIONS, WORKSPACE } from "./home.ts";

export function listFolder({ path: folder, role, session }: Entry): Entry[] {
  const names = namesIn(folder);
  if (role === "history") return historyEntries(folder, names);
  if (session) {
    const transcripts = names.filter((name) => /^events.*\.jsonl$/s.test(name));
    const companions = [`${folder}/${WORKSPACE}`];
    return transcripts.map((name) => ({ path: `${folder}/${name}`, kind: "file", session, companions }));
  }
  return names.flatMap((name): Entry[] => {
    const path = `${folder}/${name}`;
    // Some older releases kept each session in one file, without a folder.
    if (name.endsWith(".jsonl")) return [{ path, kind: "file", session: sessionNamed(name.replace(/\.jsonl$/, "")) }];
    const session = sessionNamed(name);
    return session.includes(".") ? [] : [{ path, kind: "folder", session }];
  });
}

/** Resuming a document converts it to the newer format, with other ids for its records, and leaves it behind. */
function historyEntries(folder: string, names: string[]): Entry[] {
  if (names.length === 0) return [];
  const converted = new Set(namesIn(`${dirname(folder)}/${SESSIONS}`).map((name) => name.replace(/\.jsonl$/, "")));
  return names.flatMap((name): Entry[] => {
    const session = idOfHistoryFile(name);
    return session && !converted.has(session) ? [{ path: `${folder}/${name}`, kind: "file", session }] : [];
  });
}

/** True for a copy of a transcript, or one in a copy of the session's folder. */
export function isStray(path: string, session: string): boolean {
  if (basename(dirname(path)) === HISTORY) return !/_\d+\.json$/.test(path);
  return !path.endsWith(`/${session}/${EVENTS}`) && !path.endsWith(`/${session}.jsonl`);
}
