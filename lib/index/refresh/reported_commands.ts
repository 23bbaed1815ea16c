import { maskSecrets } from "../../core/secrets/mask.ts";
import type { Index } from "../db/database.ts";
import { fileOf } from "../db/schema.ts";
import { eventsOfFile, FILE_OF_EVENT } from "../query/where.ts";

interface Call {
  id: number;
  call: string;
  text: string;
  /** For a logged call: the lower, the more its writer knew. */
  rank: number;
}

/** jobs.jsonl knows a job's output. agent-history knew no ids, and while it is installed it logs each call again. */
const RANKS = { jobs: 0, audit: 1, earlierAudit: 2 };

/** Values of `abandoned` for a logged command. A match by id is final; one by text is made anew each time. */
const SAME_ID = 1;
const SAME_TEXT = 2;

/** Hides each logged command that the transcript, or another log, also has: by id, else by text, counting repeats. */
export function hideRepeatedLogs(index: Index, session: string): void {
  const logged = index.all<Call>(
    `SELECT e.id, call, text,
       iif(f.tool = 'jobs', ${RANKS.jobs}, iif(call = '', ${RANKS.earlierAudit}, ${RANKS.audit})) rank
     FROM commands e ${FILE_OF_EVENT} WHERE e.session = ? AND abandoned IN (0, ${SAME_TEXT}) AND NOT copied
     ORDER BY rank, e.id`,
    session,
  );
  if (logged.length === 0) return;
  const known = index.all<Call>(
    `SELECT e.id, call, text FROM files f ${eventsOfFile("commands")}
     WHERE f.session = ? AND f.role <> 'log' AND actor <> 'user'`,
    session,
  );
  const claimed = new Set(index.json<string[]>(
    `SELECT json_group_array(call) FROM commands WHERE session = ? AND abandoned = ${SAME_ID}`,
    session,
  ));
  const inTranscript = new Set(known.map(({ call }) => call));
  for (const log of Map.groupBy(logged, ({ id, rank }) => `${rank} ${fileOf(id)}`).values()) {
    const calls = new Set(known.map(({ call }) => call));
    const ownCalls = new Set(log.map(({ call }) => call));
    let spare: Map<string, Call[]> | undefined;
    const added = log.filter((run) => {
      let match = run.call && calls.has(run.call) ? (inTranscript.has(run.call) ? SAME_ID : SAME_TEXT) : 0;
      if (!match) {
        const unclaimed = ({ call }: Call): boolean =>
          run.rank === RANKS.earlierAudit || !call || !(ownCalls.has(call) || claimed.has(call));
        spare ??= Map.groupBy(known.filter(unclaimed), ({ text }) => maskSecrets(text));
        if (spare.get(maskSecrets(run.text))?.shift()) match = SAME_TEXT;
      }
      index.run("UPDATE commands SET abandoned = ?1 WHERE id = ?2 AND abandoned <> ?1", match, run.id);
      return !match;
    });
    for (const run of added) known.push(run);
  }
}
