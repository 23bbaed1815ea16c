// Kimi resumes a session only in the directory that it has on record, and it records that in four places.
import { UserError } from "../../core/errors.ts";
import { appendLine, makeDir, statOf, writeAtomic } from "../../core/files.ts";
import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { basename, dirname, realPath, withTilde } from "../../core/paths.ts";
import { ProcessTable } from "../../core/process_table.ts";
import type { Session } from "../../core/session.ts";
import { digestOf } from "../shared/digest.ts";
import { recordsFromEnd } from "../shared/file_end.ts";
import { sideObject } from "../shared/side_files.ts";
import { MAIN_WIRE, SESSIONS } from "./home.ts";
import { sessionFolder, STATE } from "./layout.ts";
import { holderOf } from "./open.ts";
import { dirIn, isLocal, stateIn } from "./session_state.ts";

const SESSION_INDEX = "session_index.jsonl";

/** Where a session is to run. `root` is the top of the project that has its folder. */
interface Place {
  folder: string;
  root: string;
  dir: string;
}

/**
 * Makes Kimi's records agree with `session.dir`, after a move, a restore or a sync, and gives the transcript. It changes
 * nothing where they agree already.
 */
export function settle({ id, home, dir: wanted, transcript }: Session): string {
  const present = `${dirname(sessionFolder(transcript!))}/${id}`;
  const state = stateIn(present);
  const isOpen = holderOf(present, new ProcessTable());
  if (!wanted || isOpen || !isLocal(state) || !statOf(`${present}/${MAIN_WIRE}`)) return transcript!;

  const recorded = dirIn(state);
  const dir = recorded && realPath(recorded) === realPath(wanted) ? recorded : realPath(wanted);
  const project = basename(dirname(present));
  const root = rootAbove(dir, project) ?? (dir === recorded ? knownRoot(home, project) : undefined);
  const place = root
    ? { folder: present, root, dir }
    : { folder: `${home}/${SESSIONS}/${projectOf(dir)}/${id}`, root: dir, dir };
  if (place.folder !== present) moveFolder(present, place.folder);
  const changes = [place.folder !== present, mendState(place, state), mendBinding(place), mendIndex(place, home)];
  // Kimi answers from a cache, except for the sessions that are named here.
  if (changes.includes(true)) writeAtomic(`${home}/${SESSIONS}/.index-dirty/${id}.${Date.now()}`, "");
  return `${place.folder}/${MAIN_WIRE}`;
}

/** The name of the folder for the project whose top is `dir`. */
function projectOf(dir: string): string {
  const trimmed = (name: string): string => name.replace(/^-+|-+$/g, "");
  const slug = trimmed(trimmed(basename(dir).toLowerCase().replace(/[^a-z0-9._-]+/g, "-")).slice(0, 40));
  return `wd_${slug || "workspace"}_${digestOf("sha256", dir.replace(/\/$/, "")).slice(0, 12)}`;
}

function rootAbove(dir: string, project: string): string | undefined {
  if (projectOf(dir) === project) return dir;
  return dirname(dir) === dir ? undefined : rootAbove(dirname(dir), project);
}

/** A worktree belongs to its repository's project, and a project that the user made has a name of its own. */
function knownRoot(home: string, project: string): string | undefined {
  return asText(asObject(asObject(sideObject(`${home}/projects.json`).projects)[project]).root);
}

function moveFolder(from: string, to: string): void {
  if (statOf(to)) throw new UserError(`cannot move ${withTilde(from)}, because ${withTilde(to)} exists; remove one`);
  makeDir(dirname(to));
  Deno.renameSync(from, to);
}

/** The id differs in a branch that sync has split off. Older releases call the directory `workDir`. */
function mendState({ folder, root, dir }: Place, state: JsonObject): boolean {
  const id = basename(folder);
  if (dirIn(state) === dir && (state.id ?? id) === id) return false;
  const environmentCwd = dir === root ? undefined : dir;
  const mended = { ...state, id, cwd: dir, environmentCwd, workDir: state.workDir && dir };
  writeAtomic(`${folder}/${STATE}`, JSON.stringify(mended), "keep");
  return true;
}

/** The transcript's last binding decides where commands run. One without a directory means the project's top. */
function mendBinding({ folder, root, dir }: Place): boolean {
  const transcript = `${folder}/${MAIN_WIRE}`;
  const [last] = recordsFromEnd(transcript, /^\{"type":"environment\.set_binding"/, Infinity);
  if (!last || (last.cwd ?? root) === dir) return false;
  appendLine(transcript, JSON.stringify({ ...last, cwd: dir === root ? undefined : dir, time: Date.now() }));
  return true;
}

/** Older releases find sessions only in this list. Newer ones learn from it where a project is. */
function mendIndex({ folder, root, dir }: Place, home: string): boolean {
  const [index, sessionId] = [`${home}/${SESSION_INDEX}`, basename(folder)];
  const [last] = recordsFromEnd(index, RegExp(`"${sessionId}"`), Infinity);
  if (realPath(asText(last?.sessionDir) ?? "/") === realPath(folder)) return false;
  const projectRoot = dir === root ? undefined : root;
  appendLine(index, JSON.stringify({ sessionId, sessionDir: folder, workDir: dir, projectRoot }));
  return true;
}
