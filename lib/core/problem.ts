/** A finding of `xmarks doctor`. */
export interface Problem {
  what: string;
  fix: string;
  /** Worth knowing, but nothing is broken. */
  minor?: boolean;
}
