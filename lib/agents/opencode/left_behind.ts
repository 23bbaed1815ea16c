// Each change of opencode's storage copied the sessions of a project at once, and left the old files where they were. A
// session that was copied and has no copy now was deleted by the user. But some upgrades copied nothing, and then the
// old files are all that there is.
import { namesIn } from "../../core/files.ts";
import { asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { basename, dirname } from "../../core/paths.ts";
import { sideObject } from "../shared/side_files.ts";
import type { Entry } from "../source.ts";
import { type Holdings, holdingsOf } from "./database.ts";
import { idOf, isOlderLayout, messageFolder, recordFiles, sessionFolders } from "./files.ts";

/** The folder of messages of each session that no upgrade has copied. */
export async function leftBehind(home: string, databases: string[]): Promise<Entry[]> {
  // A database that cannot be read is reported by its own entry.
  const holdings = (await Promise.all(databases.map((path) => holdingsOf(path).catch(() => [])))).flat();
  const seen = new Set(holdings.flatMap(({ sessions }) => sessions));
  const projects = namesIn(`${home}/storage/project`)
    .map((name) => ({ ...sideObject(`${home}/storage/project/${name}`), id: idOf(name) }));
  return sessionFolders(home).flatMap(recordFiles).flatMap((file): Entry[] => {
    if (seen.has(idOf(file))) return [];
    seen.add(idOf(file));
    const session = sideObject(file);
    const wasCopied = projects.some((project) =>
      isOlderLayout(file)
        ? isOfOlderProject(file, project)
        : project.id === basename(dirname(file)) && holdings.some((held) => tookOver(held, project, session))
    );
    if (session.parentID || wasCopied) return [];
    return [{ path: messageFolder(file), kind: "folder", role: "messages", companions: [file] }];
  });
}

/** The oldest layout names a project's folder after its directory, with dashes for other characters. */
function isOfOlderProject(sessionFile: string, { worktree }: JsonObject): boolean {
  const words = (name = ""): string | undefined => name.match(/[A-Za-z0-9]+/g)?.join();
  const folder = words(sessionFile.split("/").at(-5));
  return folder !== undefined && folder === words(asText(worktree));
}

/**
 * Whether the database copied this project's sessions. A copied project keeps its time of creation, and one that the
 * database made itself has a new one. Some of its sessions being in the database proves nothing, since resuming one
 * imports it. An old release may also have been used since.
 */
function tookOver({ projects, since = Infinity }: Holdings, project: JsonObject, session: JsonObject): boolean {
  const created = ({ time }: JsonObject): number | undefined => asInteger(asObject(time).created);
  return projects.has(project.id) && projects.get(project.id) === created(project) && (created(session) ?? 0) < since;
}
