// Real transcripts have more and smaller records than generated ones, and take longer to read for each byte.
import { walkSync } from "@std/fs/walk";
import { makeDir } from "../../lib/core/files.ts";
import { ROOT } from "./timer.ts";

const SAMPLES = { claude: "claude/projects/-home-dev-shop", codex: "codex/home/sessions" };
const SESSION_BYTES = 500_000;
const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const HOUR = 3_600_000;

/** Writes sessions that each repeat a transcript of a real client, with new ids and times. */
export function writeRealRecords(home: string, size: number): void {
  const samples = Object.entries(SAMPLES).flatMap(([tool, folder]) =>
    Array.from(walkSync(`${ROOT}tests/fixtures/${folder}`, { exts: [".jsonl"], skip: [/subagents|_[^/]*$/] }))
      .map(({ name, path }) => ({ tool, name, text: Deno.readTextFileSync(path) }))
  );
  for (let nth = 0; nth < size; nth++) {
    const { tool, name, text } = samples[nth % samples.length];
    const [[sampleId], id] = [name.match(UUID)!, crypto.randomUUID()];
    const folder = tool === "claude" ? `.claude/projects/app${nth % 100}` : `.codex/sessions/2027/01/${nth % 100}`;
    const rounds = Array.from({ length: Math.ceil(SESSION_BYTES / text.length) }, (_, round) => {
      // Only the first line of a Codex transcript describes the session.
      const lines = round > 0 && tool === "codex" ? text.slice(text.indexOf("\n") + 1) : text;
      return renewed(lines, new Map([[sampleId, id]]), (round + 2 * (nth - size) - 100) * HOUR);
    });
    makeDir(`${home}/${folder}`);
    Deno.writeTextFileSync(`${home}/${folder}/${name.replace(sampleId, id)}`, rounds.join(""));
  }
}

export function renewed(lines: string, ids: Map<string, string>, shift: number): string {
  const mark = crypto.randomUUID().slice(0, 8);
  return lines.replace(UUID, (old) => ids.get(old) ?? ids.set(old, crypto.randomUUID()).get(old)!)
    .replace(/"(?:msg|toolu|call|req|resp)_(?!id")/g, `$&${mark}`)
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) => new Date(Date.parse(time) + shift).toISOString());
}
