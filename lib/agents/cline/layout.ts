import { namesIn } from "../../core/files.ts";
import { absolute, basename, dirname, env } from "../../core/paths.ts";
import { usualHome } from "../shared/homes.ts";
import type { Entry } from "../source.ts";
import { CLINE_HOMES } from "./home.ts";

/** What a sync tool or a file manager adds to the name of a copy. */
const COPY_MARK = /(?:[ (]|\.sync-conflict|[-_]conflict).*/s;

/** Each session has a folder, with its own transcript and one for each subagent and each task of a teammate. */
export function listFolder({ path: folder, session }: Entry): Entry[] {
  return namesIn(folder).flatMap((name): Entry[] => {
    const path = `${folder}/${name}`;
    if (session) {
      const detail = isSubagentFile(path, session) || undefined;
      return /^[^.].*\.messages.*\.json$/s.test(name) ? [{ path, kind: "file", session, detail }] : [];
    }
    // A subagent's own id is `SESSION__AGENT`.
    const [id] = name.replace(COPY_MARK, "").split("__");
    return id && !id.includes(".") ? [{ path, kind: "folder", session: id }] : [];
  });
}

export function isSubagentFile(path: string, session: string): boolean {
  return !basename(path).startsWith(`${session}.`);
}

/** The folder that holds the hooks and skills which go with a home. */
export function configFolder(home: string): string {
  const dataDir = env("CLINE_DATA_DIR");
  const standsApart = basename(home) !== "data" || (dataDir && absolute(dataDir) === home);
  return standsApart ? absolute(env("CLINE_DIR") ?? dirname(usualHome(CLINE_HOMES))) : dirname(home);
}

/** The variables with which Cline uses this home. */
export function variablesFor(home: string): Record<string, string | null> {
  const config = configFolder(home);
  return {
    CLINE_DIR: config === dirname(usualHome(CLINE_HOMES)) ? null : config,
    CLINE_DATA_DIR: home === `${config}/data` ? null : home,
  };
}
