import { maskSecrets } from "../secrets.ts";
import type { Index } from "./database.ts";
import { fileOf, IDS_PER_FILE } from "./schema.ts";

interface Call {
  id: number;
  call: string;
  text: string;
  background: number;
}

/** Values of `abandoned` for a logged command. A match by id is final; one by text is made anew each time. */
const SAME_ID = 1;
const SAME_TEXT = 2;

/** Hides each logged command that the transcript, or another log, also has: by id, else by text, counting repeats. */
export function hideRepeatedLogs(index: Index, session: string): void {
  const logged = index.all<Call>(
    `SELECT id, call, text, background FROM commands WHERE session = ? AND abandoned IN (0, ${SAME_TEXT}) ORDER BY id`,
    session,
  );
  if (logged.length === 0) return;
  const known = index.all<Call>(
    `SELECT c.id, call, text, background FROM files f
     JOIN commands c ON c.id BETWEEN f.id * ${IDS_PER_FILE} AND (f.id + 1) * ${IDS_PER_FILE} - 1
     WHERE f.session = ? AND f.role <> 'log' AND actor <> 'user'`,
    session,
  );
  const claimed = new Set(index.json<string[]>(
    `SELECT json_group_array(call) FROM commands WHERE session = ? AND abandoned = ${SAME_ID}`,
    session,
  ));
  const inTranscript = new Set(known.map(({ call }) => call));
  // jobs.jsonl goes first, because it knows that a command was a job.
  const logs = [...Map.groupBy(logged, ({ id }) => fileOf(id)).values()]
    .sort((a, b) => Number(b.every(isJob)) - Number(a.every(isJob)));
  for (const log of logs) {
    const calls = new Set(known.map(({ call }) => call));
    const ownCalls = new Set(log.map(({ call }) => call));
    let spare: Map<string, Call[]> | undefined;
    const added = log.filter((run) => {
      let match = run.call && calls.has(run.call) ? (inTranscript.has(run.call) ? SAME_ID : SAME_TEXT) : 0;
      if (!match) {
        const unclaimed = ({ call }: Call): boolean => !call || !(ownCalls.has(call) || claimed.has(call));
        spare ??= Map.groupBy(known.filter(unclaimed), ({ text }) => maskSecrets(text));
        if (spare.get(maskSecrets(run.text))?.shift()) match = SAME_TEXT;
      }
      index.run("UPDATE commands SET abandoned = ?1 WHERE id = ?2 AND abandoned <> ?1", match, run.id);
      return !match;
    });
    for (const run of added) known.push(run);
  }
}

function isJob({ background }: Call): boolean {
  return background === 1;
}
