import type { Settings } from "./settings.ts";

/** What all the code of one request shares. The Store implements it, and the lower layers see only this much of it. */
export interface Context {
  readonly settings: Settings;
  /** Notes a problem that does not stop the work. Commands print these once, at the end; hooks log them. */
  warn(message: string): void;
}
