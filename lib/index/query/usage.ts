import type { Session } from "../../core/session.ts";
import type { Slice } from "../../core/usage.ts";
import type { Index } from "../db/database.ts";
import { EVENTS_PER_PART, eventsOfFile, FILE_OF_EVENT, IDS_PER_FILE, LIST } from "../db/schema.ts";
import { type CommitCommand, countNewCommits } from "../usage/commit_commands.ts";
import {
  COMMIT_COMMAND,
  LONGEST_GAP,
  startOfQuarter,
  type Stretch,
  stretchesBesideTranscripts,
  stretchesOfPart,
} from "../usage/stretches.ts";
import { type Filter, isOwn, Where, whereSession, whereTime } from "./where.ts";

/** Where some sessions ran, with their keys. */
export type Place = Pick<Session, "dir" | "repository"> & { keys: string[] };

export interface TimedCommitCommand extends CommitCommand {
  session: string;
  started: number;
  /** When the agent next did something: the command had ended by then. */
  ended: number | null;
}

/** Events this close together may be parts of one answer, and all be written before its first command runs. */
const SAME_ANSWER = 2000;

type Hides = (commands: string[]) => boolean[];
type Part = [part: number, session: string, subagent: number, stretches: Stretch[]];

/** What the filter's sessions did within its range. Each session's slices come together, in order. */
export function findUsage(index: Index, filter: Filter, hides?: Hides): Slice[] {
  const { since = -Infinity, until = Infinity } = filter;
  const cuts = [since, until + 1].filter(Number.isFinite);
  const parts = partsNear(index, filter);
  const isCut = (stretch: Stretch): boolean => cuts.some((cut) => stretch[0] < cut && cut <= stretch[1]);
  for (const part of cuts.length > 0 ? parts.filter((part) => part[3].some(isCut)) : []) {
    const [id, session, subagent] = part;
    part[3] = id < 0 ? stretchesBesideTranscripts(index, session, cuts) : stretchesOfPart(index, id, !!subagent, cuts);
  }
  if (hides) subtractHidden(index, parts, hides);

  const slices: Slice[] = [];
  Map.groupBy(parts, (part) => part[1]).forEach((own, session) => {
    const stretches = own.length === 1 ? own[0][3] : own.flatMap((part) => part[3]).sort((a, b) => a[0] - b[0]);
    addSlices(slices, session, stretches, cuts);
  });
  return cuts.length > 0 ? slices.filter(({ first }) => first >= since && first <= until) : slices;
}

/** The stored sums within the range, and those just outside it, which tell whether its edges lie in a short gap. */
function partsNear(index: Index, filter: Filter): Part[] {
  const sessions = whereSession(new Where(), filter);
  const where = new Where().and("first IS NOT NULL");
  // Few sessions are hidden, so this spares a pass through all of them.
  if (String(sessions) === String(whereSession(new Where(), {}))) {
    where.and("session NOT IN (SELECT key FROM sessions WHERE hidden IS NOT NULL)");
  } else {
    // The plus sign makes SQLite scan the table once, instead of jumping around in it for each session.
    where.and(`${filter.keys ? "" : "+"}session IN (SELECT key FROM sessions s WHERE ${sessions})`, ...sessions.values);
  }
  if (filter.since !== undefined) where.and("last >= ?", filter.since - LONGEST_GAP);
  if (filter.until !== undefined) where.and("first <= ?", filter.until + LONGEST_GAP);
  return index.json(
    `SELECT '[' || coalesce(group_concat(
       concat('[', part, ',', json_quote(session), ',', subagent, ',', stretches, ']')), '') || ']'
     FROM usage WHERE ${where}`,
    ...where.values,
  );
}

/** Turns one session's stretches into slices, and shares each short gap out between the two around it. */
function addSlices(slices: Slice[], session: string, stretches: Stretch[], cuts: number[]): void {
  let model = stretches[0][2] ?? stretches.find((stretch) => stretch[2] !== null)?.[2] ?? "";
  let latest: Slice | undefined;
  for (let at = 0; at < stretches.length; at++) {
    const stretch = stretches[at];
    const first = stretch[0];
    model = stretch[2] ?? model;
    const slice: Slice = {
      session,
      first,
      last: stretch[1],
      from: first,
      to: stretch[1],
      model,
      prompts: stretch[3],
      commands: stretch[4],
      commits: stretch[5],
      input: stretch[6],
      output: stretch[7],
      cacheRead: stretch[8],
      cacheWrite: stretch[9],
    };
    if (latest && first > latest.last && first - latest.last <= LONGEST_GAP) {
      latest.to = slice.from = Math.max(latest.last, startOfQuarter(first));
      if (cuts.length > 0) shareAtCuts(latest, slice, cuts);
    }
    if (!latest || slice.last >= latest.last) latest = slice;
    slices.push(slice);
  }
}

/** Where the range begins or ends in a gap, the slice inside it gets the part that is inside too. */
function shareAtCuts(before: Slice, after: Slice, cuts: number[]): void {
  const within = cuts.filter((cut) => cut > before.last && cut <= after.first);
  if (within.length > 0) [before.to, after.from] = [within[0], within.at(-1)!];
}

/** The stored sums cannot depend on `history.filter`, which may change at any time. */
function subtractHidden(index: Index, parts: Part[], hides: Hides): void {
  const [ofTranscripts, others] = [parts.filter(([id]) => id >= 0), parts.filter(([id]) => id < 0)];
  const [ids, texts] = index.json<[number[], string[]]>(
    `SELECT json_array(json_group_array(id), json_group_array(text)) FROM (
       SELECT e.id, e.text FROM json_each(?) part CROSS JOIN commands e
         ON e.id BETWEEN part.value * ${EVENTS_PER_PART} AND (part.value + 1) * ${EVENTS_PER_PART} - 1
       UNION ALL SELECT id, text FROM commands WHERE reported_for IN ${LIST} AND repeats IS NULL)`,
    JSON.stringify(ofTranscripts.map(([id]) => id)),
    JSON.stringify(others.map(([, session]) => session)),
  );
  const isHidden = hides(texts);
  const hidden = index.json<[number | string, number, CommitCommand | null][]>(
    `SELECT json_group_array(json_array(coalesce(reported_for, id / ${EVENTS_PER_PART}), time, ${COMMIT_COMMAND}))
     FROM commands e WHERE id IN ${LIST} AND ${isOwn("commands")}`,
    JSON.stringify(ids.filter((_, at) => isHidden[at])),
  );
  const stretchesOf = new Map(parts.map(([id, session, , stretches]) => [id < 0 ? session : id, stretches]));
  for (const [owner, time, command] of hidden) {
    const stretch = stretchesOf.get(owner)?.find((each) => each[0] <= time && time <= each[1] && each[4] > 0);
    if (!stretch) continue;
    stretch[4]--;
    if (command) stretch[5] -= countNewCommits(command);
  }
}

/** Each place in which sessions ran. */
export function placesOfSessions(index: Index): Place[] {
  return index.json<[string | null, string | null, string[]][]>(
    `SELECT json_group_array(json_array(dir, repository, json(keys))) FROM (
       SELECT dir, repository, json_group_array(key) keys FROM sessions WHERE +hidden IS NULL GROUP BY dir, repository)`,
  ).map(([dir, repository, keys]) => ({ dir: dir ?? undefined, repository: repository ?? undefined, keys }));
}

/** The commands of these sessions that may have made a commit within the range, oldest first. */
export function commitCommandsOf(index: Index, keys: string[], range: Filter): TimedCommitCommand[] {
  const where = whereTime(new Where().and(isOwn("commands")), range, "e.time")
    .and("e.commits IS NOT NULL OR instr(e.searched, 'commit')");
  const next = (table: string): string =>
    `SELECT * FROM (SELECT time FROM ${table} WHERE id > e.id AND id < (f.id + 1) * ${IDS_PER_FILE}
       AND time > e.time + ${SAME_ANSWER} LIMIT 1)`;
  return index.all(
    `SELECT coalesce(e.reported_for, f.session) session, e.text, status, commits, errors, e.time started,
       (SELECT min(time) FROM (${next("calls")} UNION ALL ${next("commands")} UNION ALL ${next("replies")})) ended
     FROM commands e ${FILE_OF_EVENT}
     WHERE e.id IN (SELECT id FROM commands WHERE reported_for IN ${LIST}
       UNION ALL SELECT e.id FROM files f ${eventsOfFile("commands")} WHERE f.session IN ${LIST}) AND ${where}
     ORDER BY e.time, e.id`,
    ...[JSON.stringify(keys), JSON.stringify(keys), ...where.values],
  );
}
