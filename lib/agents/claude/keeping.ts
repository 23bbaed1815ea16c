import { namesIn } from "../../core/files.ts";
import { asObject, parseObject } from "../../core/json.ts";
import { basename, dirname, realPath } from "../../core/paths.ts";
import type { Keeping } from "../agent.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { folderNameOf, MAX_FOLDER_LENGTH, sessionOfStray } from "./file_names.ts";

const SUBAGENT = /^agent-.*\.jsonl$/;

export const keeping: Keeping = {
  files({ id, home, transcript }, transcripts) {
    if (!transcript) return { own: [] };
    const own = `${dirname(transcript)}/${id}`;
    // The transcript comes first, even if only stray copies of it are left.
    const paths = [`${own}.jsonl`, ...transcripts.filter(sessionOfStray), ...filesBelow(own)];
    return { own: paths.map((path) => path.slice(home.length + 1)) };
  },
  accepts(path, id) {
    const [top, , name = "", ...below] = path.split("/");
    if (top !== "projects") return false;
    // A project's `memory` folder lies among its sessions' folders, and Claude Code obeys what is in it.
    if (below.length > 0) return name === id && !/^memory\.*$/i.test(id);
    return name === `${id}.jsonl` || sessionOfStray(name) === id || SUBAGENT.test(name);
  },
  isTranscript(path) {
    const [, , ...names] = path.split("/");
    return names.length === 1 || (SUBAGENT.test(names.at(-1) ?? "") && !names.includes("model-calls"));
  },
  /** Any project's folder will do, but only one: Claude Code does not find a session that is in two. */
  place(path, { dir, moved, transcript }) {
    const named = moved && dir ? folderNameOf(realPath(dir)) : "";
    const folder = transcript ? basename(dirname(transcript)) : named.length <= MAX_FOLDER_LENGTH ? named : "";
    return folder ? path.split("/").with(1, folder).join("/") : path;
  },
  /** No line needs to change, since the file's name gives the session. Other ids in it are those of a fork's parent. */
  renamed: (line) => line,
  lineMender,
};

function filesBelow(folder: string): string[] {
  return namesIn(folder).map((name) => `${folder}/${name}`).flatMap((path) => {
    const info = Deno.lstatSync(path);
    return info.isDirectory ? filesBelow(path) : info.isFile ? [path] : [];
  });
}

/** A record that held only signed reasoning is left out, and the next one is linked to the one before it. */
function lineMender(): (line: string, masked: string) => string | undefined {
  const parents = new Map<unknown, unknown>();
  return (line, masked) => {
    const mended = withoutAlteredSigned(line, masked).replace(
      /"(parentUuid|leafUuid)":"([^"]+)"/,
      (field, name, uuid) => {
        return parents.has(uuid) ? `"${name}":${JSON.stringify(parents.get(uuid))}` : field;
      },
    );
    const record = masked === line ? undefined : parseObject(mended);
    const { content } = asObject(record?.message);
    if (!record || !Array.isArray(content) || content.length > 0) return mended;
    parents.set(record.uuid, record.parentUuid ?? null);
  };
}
