/** What one session did with one model within a few minutes. A slice never crosses midnight. */
export interface Slice {
  /** The key of the session. */
  session: string;
  /** The times of its first and last event. */
  first: number;
  last: number;
  /** Its active time, which includes the short gaps around it. */
  from: number;
  to: number;
  /** Empty if unknown. */
  model: string;
  prompts: number;
  commands: number;
  commits: number;
  input: number | null;
  output: number | null;
  cacheRead: number | null;
  cacheWrite: number | null;
}

/** Adds two counts, where null means unknown. The sum is null only if both are. */
export function plus(sum: number | null, more: number | null): number | null {
  return more === null ? sum : (sum ?? 0) + more;
}
