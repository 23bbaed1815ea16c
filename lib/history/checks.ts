import type { Problem } from "../problem.ts";

/** What `xmarks doctor` reports about shell history. */
export function historyProblems(): Problem[] {
  return [];
}
