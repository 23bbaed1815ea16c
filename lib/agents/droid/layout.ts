// A session is `sessions/PROJECT/ID.jsonl` and `ID.settings.json` beside it. Early releases had no project folders.
import { namesIn, statOf } from "../../core/files.ts";
import { asArray, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { basename, dirname, portable } from "../../core/paths.ts";
import { sessionNamed } from "../shared/conflict_copies.ts";
import { startOfFile } from "../shared/file_end.ts";
import type { Entry } from "../source.ts";
import { SESSIONS } from "./profile.ts";

/** The folder of the forks that `/btw` makes. They name a calling session, but are no subagents. */
const SIDE_QUESTIONS = "btw";
const HEADER_BYTES = 8 * 1024;

export function listFolder({ path: folder, role }: Entry): Entry[] {
  return namesIn(folder).flatMap((name): Entry[] => {
    const path = `${folder}/${name}`;
    if (name.endsWith(".jsonl")) return [{ path, kind: "file", session: idOf(path) }];
    return role === "projects" && !name.includes(".settings.json") && statOf(path)?.isDirectory
      ? [{ path, kind: "folder" }]
      : [];
  });
}

export function idOf(transcript: string): string {
  return sessionNamed(basename(transcript).replace(/\.jsonl$/, ""));
}

export function settingsFileOf(transcript: string): string {
  return `${dirname(transcript)}/${idOf(transcript)}.settings.json`;
}

/** Whether a session's settings say that no person started it. */
export function isScripted({ tags }: JsonObject): boolean {
  return asArray(tags).map(asObject).some(({ name }) => name === "exec" || name === "automation");
}

/** The transcript of another session of the home. It is most likely in the same folder as `near`. */
export function findTranscript(id: string, near: string, home: string): string | undefined {
  if (!/^[\w-]+$/.test(id)) return undefined;
  const holderAmong = (folders: string[]): string | undefined =>
    folders.map((folder) => `${folder}/${id}.jsonl`).find(statOf);
  const top = `${home}/${SESSIONS}`;
  return holderAmong([dirname(near), top]) ?? holderAmong(namesIn(top).map((name) => `${top}/${name}`));
}

/** A transcript's first record. Droid rewrites it when the title or the directory changes. */
export function headerOf(transcript: string | undefined): JsonObject {
  try {
    return parseObject(startOfFile(transcript ?? "", HEADER_BYTES).split("\n", 1)[0]) ?? {};
  } catch {
    return {};
  }
}

export function dirIn({ lastCwd, cwd }: JsonObject): string | undefined {
  return portable(asText(lastCwd) ?? asText(cwd) ?? "") || undefined;
}

/**
 * Follows a `field` of the headers from session to session, such as from a fork to its parent and on to that one's
 * parent.
 */
export function lineage(
  field: "parent" | "callingSessionId",
  header: JsonObject,
  transcript: string,
  home: string,
): string[] {
  const ids: string[] = [];
  let id = asText(header[field]);
  while (id && !ids.includes(id)) {
    ids.push(id);
    id = asText(headerOf(findTranscript(id, transcript, home))[field]);
  }
  return ids;
}

/** For a subagent's transcript, the session that it worked for, through however many other subagents. */
export function employerOf(header: JsonObject, transcript: string, home: string): string | undefined {
  if (basename(dirname(transcript)) === SIDE_QUESTIONS) return undefined;
  return lineage("callingSessionId", header, transcript, home).at(-1);
}
