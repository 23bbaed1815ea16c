import type { Index } from "../index/database.ts";
import type { Session } from "../index/sessions.ts";
import type { JsonObject } from "../json.ts";

/** A handoff log that an ended session still owes. */
export interface PendingLog {
  /** Added to the instructions of the summary's model call. */
  instructions: string;
  /** Added to the properties of that call's JSON schema. */
  properties: JsonObject;
  /** `answer` is absent when the model is off or failed. */
  write(answer: JsonObject | undefined): Promise<void>;
}

export function pendingLog(_index: Index, _session: Session): PendingLog | undefined {
  return undefined;
}
