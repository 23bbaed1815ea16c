// The layout is `projects/DIR/ID.jsonl`, with subagents and large outputs below `projects/DIR/ID/`.
import { basename } from "../../core/paths.ts";
import type { Entry } from "../source.ts";

/** Claude Code shortens a longer name for a project's folder. */
export const MAX_FOLDER_LENGTH: number = 200;

/** Claude Code's `ID.orphaned-….jsonl`, and whatever a sync service or a file manager puts after the id. */
const MARKED_BEFORE_ENDING = /^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})[^0-9a-z].*\.jsonl$/is;
const MARKED_AFTER_ENDING = /^(.+)\.jsonl(?:~|\.(?:superseded|orphaned|conflict|backup|bak|old|orig)[\w-]*)$/s;

export function folderNameOf(dir: string): string {
  return dir.normalize().replace(/[^A-Za-z0-9]/g, "-");
}

/** The session of a conflict copy, or of a transcript that was set aside. Undefined for any other file. */
export function sessionOfStray(path: string): string | undefined {
  const name = basename(path);
  return (MARKED_BEFORE_ENDING.exec(name) ?? MARKED_AFTER_ENDING.exec(name))?.[1];
}

export function childOf({ path: parent, role, session }: Entry, name: string): Entry | undefined {
  const path = `${parent}/${name}`;
  if (role === "projects") return { path, kind: "folder", role: "project" };
  const stem = sessionOfStray(name) ?? /^(.+)\.jsonl$/s.exec(name)?.[1];
  if (stem && name.startsWith("agent-")) return { path, kind: "file", session, detail: true };
  if (role === "project" && stem) return { path, kind: "file", session: stem };
  if (name.includes(".") || ["memory", "model-calls"].includes(name)) return undefined;
  if (role === "subagents") return { path, kind: "folder", role, session };
  return { path: `${path}/subagents`, kind: "folder", role: "subagents", session: name, detail: true };
}
