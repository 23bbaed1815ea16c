import { statOf, toBytes, toText } from "../../core/files.ts";
import { asObject, asText, parseObject } from "../../core/json.ts";
import { basename } from "../../core/paths.ts";
import { MASK } from "../../core/secrets/mask.ts";
import type { Keeping } from "../agent.ts";
import { fileChunks } from "../shared/lines.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { zstdChunks } from "../shared/zstd.ts";
import { allRollouts, parseRolloutName, ROLLOUT_FOLDERS } from "./layout.ts";

export const keeping: Keeping = {
  async files({ id, home }, own) {
    let rollouts: string[] | undefined;
    const filesOf = (thread: string): string[] =>
      (rollouts ??= allRollouts(home))
        .filter((path) => path.includes(thread) && Object.values(parseRolloutName(path) ?? {}).includes(thread));
    // The loop also visits the files that it adds, and so reaches the ancestors of ancestors.
    const needed = new Set(own.filter(statOf));
    const ownCount = needed.size;
    for (const path of needed) {
      const base = await baseThread(path);
      if (!base || base === id) continue;
      for (const file of filesOf(base)) needed.add(file);
    }
    const relative = [...needed].map((path) => path.slice(home.length + 1));
    return { own: relative.slice(0, ownCount), ancestors: relative.slice(ownCount) };
  },
  accepts: (path) => ROLLOUT_FOLDERS.includes(path.split("/")[0]) && parseRolloutName(path) !== undefined,
  isTranscript: () => true,
  unpack: (home, path) =>
    path.endsWith(".zst") ? { path: plainName(path), content: () => zstdChunks(`${home}/${path}`) } : undefined,
  /** A fork finds the end of its history in another rollout by a byte offset, so each line must keep its length. */
  lineMender: () => (line, masked) => {
    if (masked === line) return line;
    const mended = withoutAlteredSigned(line, masked);
    const spare = (text: string): number => toBytes(line).length - toBytes(text).length;
    const fitting = spare(mended) >= 0 ? mended : mended.replaceAll(MASK, "*");
    return fitting + " ".repeat(Math.max(0, spare(fitting)));
  },
  /**
   * The copy is dated slightly after the original, so that the commands and tokens they share still count for the
   * original.
   */
  renamed(line, from, to) {
    const renamed = line.replaceAll(`"${from}"`, `"${to}"`);
    return line.includes('"type":"session_meta"')
      ? renamed.replace(/("timestamp":"[^".]+\.)\d{3}Z/g, (_, start) => `${start}999Z`)
      : renamed;
  },
  /** A rollout stays the same one when Codex archives or compresses it. */
  place(path, { home, transcript }) {
    if (statOf(`${home}/${path}`)) return path;
    const name = basename(plainName(path));
    const known = [...transcript ? [transcript] : [], ...allRollouts(home)];
    return known.find((other) => plainName(other).endsWith(`/${name}`))?.slice(home.length + 1) ?? path;
  },
};

function plainName(path: string): string {
  return path.replace(/\.zst$/, "");
}

/** The thread whose file holds the earlier turns of a fork or a rewind. */
async function baseThread(path: string): Promise<string | undefined> {
  let start = "";
  for await (const chunk of path.endsWith(".zst") ? zstdChunks(path) : fileChunks(path, 0)) {
    const end = chunk.indexOf(10);
    start += toText(end < 0 ? chunk : chunk.subarray(0, end));
    if (end >= 0) break;
  }
  return asText(asObject(asObject(parseObject(start)?.payload).history_base).thread_id);
}
