import type { Settings } from "./settings.ts";

/** What all code of one request shares. The Store is one; lower layers get only this part of it. */
export interface Context {
  readonly settings: Settings;
  /** Notes a problem that does not stop the work. Commands print these once, at the end; hooks log them. */
  warn(message: string): void;
}
