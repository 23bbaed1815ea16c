/** When and where a record stands in its session. */
export interface Place {
  time: number;
  position?: number;
  cwd?: string;
}
