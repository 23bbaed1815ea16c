import { asInteger, asObject } from "../core/json.ts";
import { textsIn } from "./state_files.ts";

/** What a sync can do to a session on one side. The changes that matter most to the user come first. */
export const CHANGES = ["split", "new", "continued", "deleted", "updated"] as const;
export type Change = typeof CHANGES[number];

/** What a sync did on one side. */
export interface Report {
  sessions: Partial<Record<Change, number>>;
  logs: number;
  notes: string[];
  /** What went wrong with single sessions. The others were synced. */
  failures: string[];
}

export function emptyReport(): Report {
  return { sessions: {}, logs: 0, notes: [], failures: [] };
}

export function checkedReport(value: unknown): Report {
  const { sessions, logs, notes, failures } = asObject(value);
  return {
    sessions: Object.fromEntries(CHANGES.map((change) => [change, asInteger(asObject(sessions)[change])])),
    logs: asInteger(logs) ?? 0,
    notes: textsIn(notes),
    failures: textsIn(failures),
  };
}
