// Crush's home only lists the projects. Each of them has a data folder, with a database and a log.
import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { absolute, dirname, isAbsolute, isWindows } from "../../core/paths.ts";
import type { HomeRules } from "../agent.ts";
import { recordsFromEnd } from "../shared/file_end.ts";

export const HOMES: HomeRules = {
  usual: isWindows ? "~/AppData/Local/crush" : "~/.local/share/crush",
  variables: [{ name: "CRUSH_GLOBAL_DATA" }, { name: "XDG_DATA_HOME", below: "crush" }],
};

export interface Project {
  dir: string;
  database: string;
}

export function projectList(home: string): string {
  return `${home}/projects.json`;
}

/** The same for the databases that restores have made, which Crush has yet to open. See `restore.ts`. */
export function restoredList(home: string): string {
  return `${home}/xmarks/restored.json`;
}

export function usualDatabase(dir: string): string {
  return `${dir}/.crush/crush.db`;
}

/**
 * The files that may be a directory's database when no data folder is named. Crush opens it by a URL that it does not
 * escape, so a `#` or `?` cuts the path short: the sessions of `C# app` go to a file named `C`.
 */
export function defaultDatabases(dir: string): string[] {
  return /[#?]/.test(dir) ? [usualDatabase(dir), dir.split(/[#?]/)[0]] : [usualDatabase(dir)];
}

export function isCutShort(database: string): boolean {
  return !database.endsWith("/crush.db");
}

/** The projects in such a list. Crush records `--cwd` and `--data-dir` as they were typed, so either may be relative. */
export function projectsIn(list: JsonObject): Project[] {
  return asArray(list.projects).map(asObject).flatMap(({ path, data_dir }) => {
    const folder = asText(data_dir) ?? ".crush";
    const dir = [asText(path), folder.replace(/[\\/]\.crush$/, "")].find((each) => each && isAbsolute(each));
    return dir ? { dir: absolute(dir), database: absolute(`${folder}/crush.db`, dir) } : [];
  });
}

/** A session's id for each time that `crush run` gave it a prompt. Only the log tells of that. */
export function scriptedRuns(database: string, dirs: string[], mostBytes?: number): unknown[] {
  const folders = (isCutShort(database) ? dirs.map(usualDatabase) : [database]).map(dirname);
  return folders.flatMap((folder) =>
    Array.from(
      recordsFromEnd(`${folder}/logs/crush.log`, /"msg":"\w+ session for non-interactive/, mostBytes),
      (line) => line.session_id,
    )
  );
}
