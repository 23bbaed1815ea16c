// Transcripts are `projects/SLUG/agent-transcripts/ID/ID.jsonl`, earlier without the inner folder. The CLI resumes from
// `chats/MD5/ID/store.db`, with meta.json beside it. Both SLUG and MD5 are made from the directory.
import { namesIn, statOf } from "../../core/files.ts";
import { asText, type JsonObject } from "../../core/json.ts";
import { basename, dirname, portable, realPath } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import { sessionNamed } from "../shared/conflict_copies.ts";
import { digestOf } from "../shared/digest.ts";
import { activeHome, usualHome } from "../shared/homes.ts";
import { sideObject } from "../shared/side_files.ts";
import type { Entry } from "../source.ts";
import { CURSOR_HOMES } from "./profile.ts";

export function listFolder({ path: folder, role, session }: Entry): Entry[] {
  const names = namesIn(folder);
  return names.flatMap((name): Entry[] => {
    const path = `${folder}/${name}`;
    const [, stem, ending] = /^(.+)\.(jsonl|txt)$/s.exec(name) ?? [];
    if (role === "projects") return [{ path: `${path}/agent-transcripts`, kind: "folder", role: "transcripts" }];
    if (role === "subagents") return ending === "jsonl" ? [transcriptEntry(path, session!, folder, stem)] : [];
    if (role === "chat" && name === "subagents") return [{ path, kind: "folder", role: name, session, detail: true }];
    if (role === "chat") {
      const original = `${dirname(folder)}/${session}`;
      return ending === "jsonl" && stem.startsWith(session!)
        ? [transcriptEntry(path, session!, original, session!)]
        : [];
    }
    const id = sessionNamed(stem ?? name);
    if (role === "transcripts" && stem) {
      // A chat that went on in a newer release is there in both formats.
      const isSuperseded = ending === "txt" && (stem !== id || names.includes(id) || names.includes(`${id}.jsonl`));
      if (isSuperseded) return [];
      return [ending === "txt" ? { path, kind: "file", session: id } : transcriptEntry(path, id, folder, stem)];
    }
    if (id.includes(".")) return [];
    if (role === "chats") return [{ path, kind: "folder", role: "workspace" }];
    if (role === "workspace") {
      const meta = `${path}/meta.json`;
      return [
        { path: meta, kind: "file", role: "meta" },
        { path: `${path}/store.db`, kind: "file", role: "store", companions: [`${path}/store.db-wal`, meta] },
      ];
    }
    return [{ path, kind: "folder", role: "chat", session: id }];
  });
}

/** A conflict copy has its original, which is in `folder`, as its companion. */
function transcriptEntry(path: string, session: string, folder: string, stem: string): Entry {
  const original = `${folder}/${sessionNamed(stem)}.jsonl`;
  return { path, kind: "file", session, ...path !== original && { companions: [original] } };
}

/** Transcripts stay in `~/.cursor` when the chats are elsewhere. */
function chatHomes(home: string): string[] {
  return [...new Set([activeHome(CURSOR_HOMES), home, usualHome(CURSOR_HOMES)])];
}

/** The home in which the CLI finds this chat when it starts in the session's directory. */
export function homeWithChat({ id, home, dir }: Session): string | undefined {
  const workspace = dir && digestOf("md5", realPath(dir));
  return chatHomes(home).find((candidate) => workspace && statOf(`${candidate}/chats/${workspace}/${id}/store.db`));
}

/** The chat's meta.json. Empty for chats of the editor. */
export function metaOf(home: string, id: string): JsonObject {
  const paths = chatHomes(home).map((candidate) => `${candidate}/chats`)
    .flatMap((chats) => namesIn(chats).map((workspace) => `${chats}/${workspace}/${id}/meta.json`));
  const path = paths.find(statOf);
  return path ? sideObject(path) : {};
}

export function hasTranscript(home: string, id: string): boolean {
  return chatHomes(home).map((candidate) => `${candidate}/projects`).some((projects) =>
    namesIn(projects).some((project) =>
      ["", ".jsonl", ".txt"].some((ending) => statOf(`${projects}/${project}/agent-transcripts/${id}${ending}`))
    )
  );
}

/** A project's directory, if Cursor noted it or only one on disk has its slug. */
export function dirOfProject(project: string): string | undefined {
  const trusted = asText(sideObject(`${project}/.workspace-trusted`).workspacePath);
  if (trusted) return portable(trusted);
  const found = dirsWithSlug("", `${slugOf(basename(project))}-`);
  return found.length === 1 ? found[0] : undefined;
}

function slugOf(name: string): string {
  return name.match(/[A-Za-z0-9]+/g)?.join("-") ?? "";
}

function dirsWithSlug(parent: string, rest: string): string[] {
  if (!rest) return statOf(parent)?.isDirectory ? [parent] : [];
  try {
    return namesIn(`${parent}/`).flatMap((name) => {
      const start = `${slugOf(name)}-`;
      return rest.startsWith(start) ? dirsWithSlug(`${parent}/${name}`, rest.slice(start.length)) : [];
    });
  } catch {
    // A folder that we may not read is skipped.
    return [];
  }
}
