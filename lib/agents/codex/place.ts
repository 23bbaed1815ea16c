/** When and where a record stands in its session. */
export interface Place {
  time: number;
  /** The record's ordinal, or in files without ordinals the number of its turn. */
  position: number;
  cwd?: string;
}
