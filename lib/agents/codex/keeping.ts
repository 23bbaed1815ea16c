import { toText } from "../../files.ts";
import { asObject, asText, parseObject } from "../../json.ts";
import type { Keeping } from "../agent.ts";
import { fileChunks } from "../lines.ts";
import { allRollouts, parseRolloutName, ROLLOUT_FOLDERS } from "./layout.ts";

export const keeping: Keeping = {
  files({ id, home }) {
    const rollouts = allRollouts(home);
    const filesOf = (thread: string): string[] =>
      rollouts.filter((path) => Object.values(parseRolloutName(path) ?? {}).includes(thread));
    const own = filesOf(id);
    // The set grows while it is walked, and so reaches the ancestors of ancestors.
    const needed = new Set(own);
    for (const path of needed) for (const base of filesOf(baseThread(path) ?? id)) needed.add(base);
    const relative = [...needed].map((path) => path.slice(home.length + 1));
    return { own: relative.slice(0, own.length), ancestors: relative.slice(own.length) };
  },
  isTranscript: () => true,
  accepts: (path) => ROLLOUT_FOLDERS.includes(path.split("/")[0]) && parseRolloutName(path) !== undefined,
};

/** The thread whose file holds the earlier turns of a fork or a rewind. */
function baseThread(path: string): string | undefined {
  const [start = new Uint8Array()] = fileChunks(path, 0);
  const meta = asObject(parseObject(toText(start).split("\n", 1)[0])?.payload);
  return asText(asObject(meta.history_base).thread_id);
}
