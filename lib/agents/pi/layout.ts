// A session is one file, `sessions/--DIRECTORY--/TIME_ID.jsonl`. Its first line is a header with its id and directory.
import { namesIn } from "../../core/files.ts";
import { type JsonObject, parseObject } from "../../core/json.ts";
import { realPath } from "../../core/paths.ts";
import { startOfFile } from "../shared/file_end.ts";
import type { Entry } from "../source.ts";

const MOST_HEADER_BYTES = 64 * 1024;

export function listFolder({ path: folder, role }: Entry): Entry[] {
  return namesIn(folder).flatMap((name): Entry[] => {
    const path = `${folder}/${name}`;
    if (name.endsWith(".jsonl")) return [{ path, kind: "file", session: sessionInName(name) }];
    return role || name.startsWith(".") ? [] : [{ path, kind: "folder", role: "project" }];
  });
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
