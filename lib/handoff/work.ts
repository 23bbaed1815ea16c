// All that is on record for a repository, sorted by the line of work that it was written on.
import { listOf } from "../core/front_matter.ts";
import { parseDate } from "../core/time.ts";
import { shownStubs, withoutSessions } from "./authors.ts";
import { draftFiles, readDraft } from "./draft.ts";
import { keyOf, type Stub } from "./draft_format.ts";
import type { LogFolders } from "./folders.ts";
import { allLines, type Line, type Place } from "./lines.ts";
import { inOrder, type Log, logFiles, readLog } from "./logs.ts";
import { type Write, writesOf } from "./writes.ts";

/** One time that something was written down: a log, an update of it, or a stub. */
export interface Entry extends Write {
  log?: Log;
  stub?: Stub;
}

/** What one line of work has on record. */
export interface Work {
  /** The branch's name today, or the last that it had. */
  name: string;
  /** Absent once the branch is deleted. */
  line?: Line;
  /** Oldest first. */
  logs: Log[];
  stubs: Stub[];
  entries: Entry[];
}

export interface WorkOptions {
  /** The sessions whose words must not show. */
  gone: Set<string>;
  /** Also read the logs that git tracks. */
  withTracked?: boolean;
  /** The line that is asking. It comes first in the result, even if it has nothing on record. */
  own?: Line;
}

const LOGS_READ = 2000;

export function readWork(folders: LogFolders, { gone, withTracked, own }: WorkOptions): Work[] {
  const files = logFiles(folders.files()).filter((file) => withTracked || !folders.isTracked(file));
  const logs = withoutSessions(files.sort(inOrder).slice(-LOGS_READ).map(readLog), gone);
  const stubs = shownStubs(draftFiles(folders).filter((file) => !folders.isTracked(file)).flatMap(readDraft), gone);
  const areAllOwn = own && [...logs, ...stubs].every((place) => own.owns(place));
  const others = areAllOwn ? [] : allLines(folders.repository).filter(({ branch }) => branch.ref !== own?.branch.ref);
  const lines = [...own ? [own] : [], ...others];

  const byName = new Map<string, Line[]>();
  for (const line of lines) {
    for (const { branch } of line.names) byName.set(branch.name, [...byName.get(branch.name) ?? [], line]);
  }
  const works = new Map<Line | string, Work>();
  function workOf(key: Line | string, name: string): Work {
    const line = typeof key === "string" ? undefined : key;
    if (!works.has(key)) works.set(key, { name, line, logs: [], stubs: [], entries: [] });
    return Object.assign(works.get(key)!, { name });
  }
  function workAt(place: Place): Work {
    const line = place.branch === "" ? own : byName.get(place.branch)?.find((line) => line.owns(place));
    return workOf(line ?? place.branchId ?? place.branch, line?.branch.exact ?? place.gitBranch ?? place.branch);
  }
  if (own) workOf(own, own.branch.exact);
  for (const log of logs) workAt(log).logs.push(log);
  for (const stub of stubs) workAt(stub).stubs.push(stub);
  for (const work of works.values()) work.entries = entriesOf(work);
  return [...works.values()];
}

function entriesOf({ logs, stubs }: Work): Entry[] {
  // The earlier tool's logs record no time, and copying changes a file's, so the date in the name is used.
  const ofLogs = logs.flatMap((log) =>
    writesOf(log).map((write) => ({ ...write, log, time: log.head ? write.time : parseDate(log.date) ?? write.time }))
  );
  const folded = new Set(logs.slice(-5).flatMap(({ fields }) => listOf(fields.get("stubs"))));
  const ofStubs = stubs.filter((stub) => !folded.has(keyOf(stub)))
    .map((stub) => ({ stub, anchor: stub.anchor, time: timeOf(stub) ?? ofLogs.at(-1)?.time ?? 0 }));
  return [...ofLogs, ...ofStubs];
}

/**
 * A stub's time. Git counts whole seconds, so a commit is put at the end of its second, after any log written in it.
 */
function timeOf({ sha, time }: Stub): number | undefined {
  return sha && time ? time + 999 : time;
}
