// Sums events into stretches, which are few enough to be added up at each query.
import { maskSecrets } from "../../core/secrets/mask.ts";
import { MINUTE } from "../../core/time.ts";
import { plus } from "../../core/usage.ts";
import type { Index } from "../db/database.ts";
import { EVENTS_PER_PART } from "../db/schema.ts";
import { isOwn } from "../query/where.ts";
import { type CommitCommand, countNewCommits } from "./commit_commands.ts";

/** A longer gap between events does not count as active time. */
export const LONGEST_GAP: number = 5 * MINUTE;

/** A count is null if no model call reported it. */
export type TokenCounts = [input: number | null, output: number | null, read: number | null, write: number | null];

/**
 * Events that follow each other without a pause, with one model and within one quarter of an hour. It is an array
 * because thousands are parsed at a time. The model is null if there was no call to tell it.
 */
export type Stretch = [
  first: number,
  last: number,
  model: string | null,
  prompts: number,
  commands: number,
  commits: number,
  ...tokens: TokenCounts,
];

/** What is summed of an event. Replies and edits give only their time. */
type Moment =
  | [time: number, kind: "other"]
  | [time: number, kind: "prompts", count: number]
  | [time: number, kind: "command", mayCommit: CommitCommand | null]
  | [time: number, kind: "call", model: string, ...tokens: TokenCounts];

/** For a command `e`: its `CommitCommand` as JSON, or null if it cannot have made a commit. */
export const COMMIT_COMMAND: string = `json(iif(e.commits IS NOT NULL OR instr(e.searched, 'commit'),
  json_object('text', e.text, 'status', e.status, 'commits', e.commits, 'errors', e.errors), NULL))`;

const IN_PART = `e.id BETWEEN ?1 * ${EVENTS_PER_PART} AND (?1 + 1) * ${EVENTS_PER_PART} - 1`;
const COMMAND_MOMENT = `json_array(time, 'command', ${COMMIT_COMMAND})`;

/**
 * The start of a time's quarter of an hour. In every time zone, midnight falls on one, so no stretch spans two days.
 */
export function startOfQuarter(time: number): number {
  return time - time % (15 * MINUTE);
}

/** The stretches of one part of a transcript. None reaches across one of the times in `cuts`. */
export function stretchesOfPart(index: Index, part: number, isSubagent: boolean, cuts: number[] = []): Stretch[] {
  const own = (table: string, moment: string, condition: string = isOwn()): string =>
    `(SELECT json_group_array(${moment}) FROM ${table} e WHERE ${IN_PART} AND ${condition})`;
  const tables = [
    own("prompts", `json_array(time, 'prompts', NOT undone AND NOT ?2)`),
    own("replies", "json_array(time, 'other')"),
    own("edits", "json_array(time, 'other')"),
    own("commands", COMMAND_MOMENT, isOwn("commands")),
    own("calls", "json_array(time, 'call', text, input, output, cache_read, cache_write)"),
  ];
  const moments = index.json<Moment[][]>(
    `SELECT '[' || ${tables.join(" || ',' || ")} || ']'`,
    part,
    Number(isSubagent),
  );
  return summed(([] as Moment[]).concat(...moments), cuts);
}

/** The stretches of what no transcript holds: commands that only a hook saw, and the prompts of an expired session. */
export function stretchesBesideTranscripts(index: Index, session: string, cuts: number[] = []): Stretch[] {
  const moments = index.json<Moment[]>(
    `SELECT json_group_array(json(moment)) FROM (
       SELECT ${COMMAND_MOMENT} moment FROM commands e WHERE reported_for = ?1 AND ${isOwn("commands")}
       UNION ALL SELECT json_array(updated, 'prompts', coalesce(session ->> 'prompts', 0)) FROM sessions
       WHERE key = ?1 AND listed AND NOT EXISTS (SELECT 1 FROM files WHERE session = ?1 AND role = 'main'))`,
    session,
  );
  return summed(moments, cuts);
}

function summed(moments: Moment[], cuts: number[]): Stretch[] {
  moments.sort((a, b) => a[0] - b[0]);
  const stretches: Stretch[] = [];
  let stretch: Stretch | undefined;
  let earliest = Infinity;
  let model = moments.findLast((moment) => moment[1] === "call")?.[2] ?? null;
  // It goes backwards, because a prompt belongs to the model that answers it.
  for (const moment of moments.reverse()) {
    const time = moment[0];
    if (moment[1] === "call") model = moment[2];
    if (!stretch || time < earliest || stretch[0] - time > LONGEST_GAP || stretch[2] !== model) {
      stretches.push(stretch = [time, time, model, 0, 0, 0, null, null, null, null]);
      earliest = Math.max(startOfQuarter(time), ...cuts.filter((cut) => cut <= time));
    }
    add(stretch, moment);
  }
  for (const each of stretches) each[2] &&= maskSecrets(each[2]);
  return stretches.reverse();
}

function add(stretch: Stretch, moment: Moment): void {
  stretch[0] = moment[0];
  if (moment[1] === "prompts") stretch[3] += moment[2];
  else if (moment[1] === "command") {
    stretch[4]++;
    if (moment[2]) stretch[5] += countNewCommits(moment[2]);
  } else if (moment[1] === "call") {
    stretch[6] = plus(stretch[6], moment[3]);
    stretch[7] = plus(stretch[7], moment[4]);
    stretch[8] = plus(stretch[8], moment[5]);
    stretch[9] = plus(stretch[9], moment[6]);
  }
}
