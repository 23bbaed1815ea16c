// Transcripts are `tmp/PROJECT/chats/session-TIME-ID8.jsonl`, with subagents in `chats/ID/`. They do not name their
// directory. PROJECT is a short name with a marker file; older releases used the directory's SHA-256.
import { namesIn } from "../../core/files.ts";
import { asObject } from "../../core/json.ts";
import { basename, dirname, portable } from "../../core/paths.ts";
import { fingerprint } from "../../core/text.ts";
import { digestOf } from "../shared/digest.ts";
import { sideObject, sideText } from "../shared/side_files.ts";
import type { Entry } from "../source.ts";

const MAIN_NAME = /^session-.*\.jsonl?$/s;
const HASH = /^[0-9a-f]{64}$/;
const TRANSCRIPT_PATH = /(?:^|\/)tmp\/([^/]+)\/chats\/(?:([^/]+)\/)?([^/]+\.jsonl?)$/;

/** The parts of a transcript's path. Only a subagent's has a `parent`. */
export function parsePath(path: string): { project: string; parent?: string; name: string } | undefined {
  const [, project, parent, name] = TRANSCRIPT_PATH.exec(path) ?? [];
  return project ? { project, parent, name } : undefined;
}

/** True if the name can be that of the session's main transcript. */
export function isNameOf(name: string, id: string): boolean {
  return MAIN_NAME.test(name) && name.replace(/\.jsonl?$/, "").endsWith(`-${id.slice(0, 8)}`);
}

export function listFolder({ path: folder, role }: Entry, home: string): Entry[] {
  if (role === "projects") {
    return namesIn(folder).map((project) => ({
      path: `${folder}/${project}/chats`,
      kind: "folder",
      role: "chats",
      // `logs.json` changes with every typed prompt.
      companions: [directorySource(home, project), `${folder}/${project}/logs.json`, ...laterChats(home, project)],
    }));
  }
  // The directory is part of each entry, so the index reads the transcripts again when it changes.
  const project = basename(dirname(role === "chats" ? folder : dirname(folder)));
  const directoryStamp = String(fingerprint(sideText(directorySource(home, project))));
  const names = namesIn(folder);
  const present = new Set([...names, ...laterChats(home, project).flatMap(namesIn)]);
  return names.flatMap((name): Entry[] => {
    // Resuming an older, one-document transcript copies it into a log, and leaves the document behind.
    if (name.endsWith(".json") && present.has(`${name}l`)) return [];
    const path = `${folder}/${name}`;
    const isTranscript = role === "chats" ? MAIN_NAME.test(name) : /\.jsonl?$/.test(name);
    if (isTranscript) return [{ path, kind: "file", role: directoryStamp }];
    const holdsSubagents = role === "chats" && !name.includes(".");
    return holdsSubagents ? [{ path, kind: "folder", role: directoryStamp, session: name, detail: true }] : [];
  });
}

/** For a project that is named by its hash: the folder to which a newer release has copied its transcripts. */
function laterChats(home: string, project: string): string[] {
  if (!HASH.test(project)) return [];
  return registered(home).filter(([dir]) => digestOf("sha256", dir) === project)
    .map(([, name]) => `${home}/tmp/${name}/chats`);
}

function directorySource(home: string, project: string): string {
  return HASH.test(project) ? `${home}/projects.json` : markerOf(home, project);
}

function markerOf(home: string, project: string): string {
  return `${home}/tmp/${project}/.project_root`;
}

function markedDir(home: string, project: string): string | undefined {
  return portable(sideText(markerOf(home, project)).trim()) || undefined;
}

/** Each directory that Gemini knows, with its project's name. */
function registered(home: string): [string, unknown][] {
  return Object.entries(asObject(sideObject(`${home}/projects.json`).projects));
}

/** The directory that a project's folder belongs to now. */
export function dirOfProject(home: string, project: string): string | undefined {
  const dir = markedDir(home, project) ?? registered(home).find(([, name]) => name === project)?.[0];
  return dir && portable(dir);
}

/** The directory with this hash, among those that Gemini knows and those above `paths`. */
export function dirWithHash(home: string, hash: string, paths: string[]): string | undefined {
  const candidates = new Set([...paths, ...registered(home).map(([dir]) => dir)]);
  for (const dir of candidates) {
    if (digestOf("sha256", dir) === hash) return portable(dir);
    candidates.add(dirname(dir));
  }
}

/** The folder in which Gemini will look for a directory's sessions, also if it has never run there. */
export function projectOfDir(home: string, dir: string): string {
  const known = registered(home);
  const marked = namesIn(`${home}/tmp`).filter((project) => markedDir(home, project) === dir);
  const listed = known.find(([path]) => portable(path) === dir)?.[1];
  if (typeof listed === "string" && /^[\w-]+$/.test(listed) && (markedDir(home, listed) ?? dir) === dir) return listed;
  if (marked.length > 0) return marked[0];
  const stem = basename(dir).toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? "project";
  for (let nth = 0;; nth++) {
    const project = nth === 0 ? stem : `${stem}-${nth}`;
    if (!dirOfProject(home, project)) return project;
  }
}
