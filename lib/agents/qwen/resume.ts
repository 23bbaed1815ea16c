import { UserError } from "../../core/errors.ts";
import { makeDir, namesIn, statOf, writeAtomic } from "../../core/files.ts";
import { asText, parseObject } from "../../core/json.ts";
import { basename, dirname, isWindows, realPath, withTilde } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import type { Launch } from "../agent.ts";
import { startOfFile } from "../shared/file_end.ts";
import { usualHome } from "../shared/homes.ts";
import { sideObject } from "../shared/side_files.ts";
import { QWEN_HOMES, settingsFolder } from "./home.ts";
import { parsePath, projectOf } from "./layout.ts";

export function resume({ id, home }: Session, flags: string[]): Launch {
  const settings = settingsFolder(home);
  return {
    argv: ["qwen", "--resume", id, ...flags],
    env: {
      QWEN_HOME: settings === usualHome(QWEN_HOMES) ? null : settings,
      QWEN_RUNTIME_DIR: settings === home ? null : home,
    },
  };
}

/**
 * Qwen Code resumes a session only from the folder of the directory that it runs in. This does what its own `/cd`
 * does, which leaves the transcript's bytes as they are. Gives the transcript's path afterwards.
 */
export function moveToItsDir({ id, hash, home, dir, transcript = "" }: Session): string {
  if (!dir || !statOf(dir)) return transcript;
  const workDir = realPath(dir);
  const project = `${home}/projects/${projectOf(workDir)}`;
  const target = `${project}/chats/${id}.jsonl`;
  if (!statOf(target)) {
    if (basename(transcript) !== `${id}.jsonl`) {
      throw new UserError(
        `Qwen Code has only a stray copy of ${hash}: ${
          withTilde(transcript)
        }; to resume it, rename that to ${id}.jsonl`,
      );
    }
    moveFiles(id, transcript, project);
  }
  if (firstDirectory(target) !== workDir) claimFor(workDir, id, `${project}/chats`);
  return target;
}

function moveFiles(id: string, transcript: string, project: string): void {
  const move = (from: string, to: string): void => {
    if (!statOf(from) || statOf(to)) return;
    makeDir(dirname(to));
    Deno.renameSync(from, to);
  };
  const chats = dirname(transcript);
  for (const name of namesIn(chats).filter((name) => name.startsWith(`${id}.`))) {
    move(`${chats}/${name}`, `${project}/chats/${name}`);
  }
  const earlier = parsePath(transcript);
  if (earlier) move(`${earlier.home}/projects/${earlier.project}/subagents/${id}`, `${project}/subagents/${id}`);
}

function firstDirectory(transcript: string): string | undefined {
  const field = /"cwd":"(?:[^"\\]|\\.)*"/.exec(startOfFile(transcript, 8192))?.[0];
  return asText(parseObject(`{${field}}`)?.cwd);
}

/** A session that began elsewhere is accepted only if its `runtime.json` names the directory. */
function claimFor(workDir: string, id: string, chats: string): void {
  const dir = isWindows ? workDir.replaceAll("/", "\\") : workDir;
  if (sideObject(`${chats}/${id}.runtime.json`).work_dir === dir) return;
  // No process has this number, so Qwen Code takes the session for a closed one.
  const owner = { pid: 2 ** 31 - 1, hostname: Deno.hostname(), started_at: Date.now() / 1000, qwen_version: null };
  const status = { schema_version: 1, session_id: id, work_dir: dir, ...owner };
  writeAtomic(`${chats}/${id}.runtime.json`, JSON.stringify(status));
  writeAtomic(`${chats}/${id}.cwd.json`, JSON.stringify({ version: 1, cwd: dir }));
}
