// A session is one file, `sessions/--DIRECTORY--/TIME_ID.jsonl`. Its first line is a header with its id and directory.
import { namesIn } from "../../core/files.ts";
import { asText, type JsonObject, parseObject } from "../../core/json.ts";
import { absolute, dirname, env, isAbsolute, portable, realPath } from "../../core/paths.ts";
import { startOfFile } from "../shared/file_end.ts";
import { sideObject, sideText } from "../shared/side_files.ts";
import type { Entry } from "../source.ts";
import { FOLDER_VARIABLE, NOTED } from "./home.ts";

const MOST_HEADER_BYTES = 64 * 1024;

export function listFolder({ path: folder, role }: Entry, home: string): Entry[] {
  if (role?.startsWith("elsewhere")) return entriesElsewhere(home);
  return namesIn(folder).flatMap((name): Entry[] => {
    const path = `${folder}/${name}`;
    if (name.endsWith(".jsonl")) return [transcriptAt(path)];
    return role === "projects" && !name.startsWith(".") ? [{ path, kind: "folder" }] : [];
  });
}

function transcriptAt(path: string): Entry {
  return { path, kind: "file", session: sessionInName(path) };
}

function entriesElsewhere(home: string): Entry[] {
  const folders = fixedFolders(home).filter((folder) => !isInUsualPlace(`${folder}/any`, home));
  const noted = sideText(`${home}/${NOTED}`).split(/\r?\n/).map(portable)
    .filter((path) => isAbsolute(path) && !isInUsualPlace(path, home) && !folders.includes(dirname(path)));
  return [...folders.map((path): Entry => ({ path, kind: "folder" })), ...noted.map(transcriptAt)];
}

export function isInUsualPlace(transcript: string, home: string): boolean {
  return [dirname(transcript), dirname(dirname(transcript))].includes(`${home}/sessions`);
}

/** The folders that the user has chosen for sessions, by a variable or in a settings file in one of these places. */
export function chosenFolders(...places: string[]): string[] {
  const settings = places.map((place) => asText(sideObject(`${place}/settings.json`).sessionDir));
  return [env(FOLDER_VARIABLE), ...settings].flatMap((folder) => folder ?? []);
}

/** The chosen folders that are the same for all projects, which a relative one is not. */
export function fixedFolders(home: string): string[] {
  return chosenFolders(home).filter((path) => isAbsolute(path) || path.startsWith("~/")).map((path) => absolute(path));
}

/** The folder of a directory's sessions, relative to the home. */
export function folderOf(dir: string): string {
  return `sessions/--${realPath(dir).replace(/^\//, "").replace(/[/\\:]/g, "-")}--`;
}

/** More words after a UUID name a copy. A file that the user imported or named may tell no id at all. */
export function sessionInName(path: string): string | undefined {
  const [, uuid, chosen] = /\dZ_(?:([0-9a-f-]{36})[^/\\]*|([\w.-]+))\.jsonl$/.exec(path) ?? [];
  return uuid ?? chosen;
}

export function headerOf(transcript: string): JsonObject {
  return parseObject(startOfFile(transcript, MOST_HEADER_BYTES).split("\n", 1)[0]) ?? {};
}
