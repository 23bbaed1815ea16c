import { asText } from "../../core/json.ts";
import { readRecords } from "../shared/records.ts";
import type { Reading } from "../source.ts";

/** session_index.jsonl does not say who chose a name. The first is generated, so a later one is the user's. */
export function readNames(reading: Reading): Promise<void> {
  return readRecords(reading, {
    record({ id, thread_name }): void {
      const session = asText(id);
      const text = asText(thread_name);
      if (!session || !text) return;
      reading.emit({ kind: "label", session, [reading.state[session] === 1 ? "name" : "title"]: text });
      reading.state[session] = 1;
    },
  });
}
