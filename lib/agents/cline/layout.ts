import { namesIn } from "../../core/files.ts";
import { absolute, basename, dirname, env } from "../../core/paths.ts";
import { usualHome } from "../shared/homes.ts";
import type { Entry } from "../source.ts";
import { CLINE_HOMES, MESSAGES } from "./home.ts";

/** What a sync tool or a file manager adds to the name of a copy. */
const COPY_MARK = /(?:[ (]|\.sync-conflict|[-_]conflict).*/s;

/**
 * A session's own transcript is listed without a look into its folder, so that only commands which need its subagents
 * watch that.
 */
export function listFolder({ path: folder, session }: Entry): Entry[] {
  const names = namesIn(folder).filter((name) => !name.startsWith("."));
  if (session) {
    const others = names.filter((name) => /\.messages.*\.json$/s.test(name) && name !== session + MESSAGES);
    return others.map((name) => ({ path: `${folder}/${name}`, kind: "file", session }));
  }
  return names.flatMap((name): Entry[] => {
    // Earlier releases gave a subagent a folder of its own, named `SESSION__AGENT`.
    const [session, subagent] = name.replace(COPY_MARK, "").split("__");
    if (!session || session.includes(".")) return [];
    const rest: Entry = { path: `${folder}/${name}`, kind: "folder", session, detail: true };
    return subagent ? [rest] : [{ path: `${folder}/${name}/${session}${MESSAGES}`, kind: "file", session }, rest];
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
