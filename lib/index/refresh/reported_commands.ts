import { maskSecrets } from "../../core/secrets/mask.ts";
import type { Index } from "../db/database.ts";
import { eventsOfFile, FILE_OF_EVENT, fileOf } from "../db/schema.ts";

interface Call {
  id: number;
  call: string;
  text: string;
  /** Ranks the reports of one call. The lower the rank, the more its writer knew. */
  rank: number;
}

/** jobs.jsonl knows a job's output. agent-history knew no ids, and while it is installed it logs each call again. */
const RANKS = { jobs: 0, audit: 1, earlierAudit: 2 };

/**
 * Hides each command that a hook reported and that the transcript, or another report, also has: by id, else by text,
 * counting repeats. A match by id is final; one by text is made anew each time.
 */
export function hideRepeatedReports(index: Index, session: string): void {
  const reported = index.all<Call>(
    `SELECT e.id, call, text,
       iif(f.tool = 'jobs', ${RANKS.jobs}, iif(call = '', ${RANKS.earlierAudit}, ${RANKS.audit})) rank
     FROM commands e ${FILE_OF_EVENT} WHERE e.reported_for = ? AND repeats IS NOT 'id' AND NOT duplicate
     ORDER BY rank, e.id`,
    session,
  );
  if (reported.length === 0) return;
  const known = index.all<Call>(
    `SELECT e.id, call, text FROM files f ${eventsOfFile("commands")}
     WHERE f.session = ? AND f.role <> 'reports' AND actor <> 'user'`,
    session,
  );
  const claimed = new Set(index.json<string[]>(
    `SELECT json_group_array(call) FROM commands WHERE reported_for = ? AND repeats = 'id'`,
    session,
  ));
  const inTranscript = new Set(known.map(({ call }) => call));
  for (const report of Map.groupBy(reported, ({ id, rank }) => `${rank} ${fileOf(id)}`).values()) {
    const calls = new Set(known.map(({ call }) => call));
    const ownCalls = new Set(report.map(({ call }) => call));
    let spare: Map<string, Call[]> | undefined;
    const added = report.filter((run) => {
      let match = run.call && calls.has(run.call) ? (inTranscript.has(run.call) ? "id" : "text") : null;
      if (!match) {
        const unclaimed = ({ call }: Call): boolean =>
          run.rank === RANKS.earlierAudit || !call || !(ownCalls.has(call) || claimed.has(call));
        spare ??= Map.groupBy(known.filter(unclaimed), ({ text }) => maskSecrets(text));
        if (spare.get(maskSecrets(run.text))?.shift()) match = "text";
      }
      index.run("UPDATE commands SET repeats = ?1 WHERE id = ?2 AND repeats IS NOT ?1", match, run.id);
      return !match;
    });
    for (const run of added) known.push(run);
  }
}
