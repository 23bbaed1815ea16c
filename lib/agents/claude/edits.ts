import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { diffOf } from "../shared/diff.ts";

/** The diff that a call's input asks for. It is used when the result has no details, as in a subagent's transcript. */
export function requestedDiff(input: JsonObject): string | undefined {
  const whole = asText(input.content);
  if (whole) return diffOf("", whole, 1);
  const changes = Array.isArray(input.edits) ? input.edits.map(asObject) : [input];
  return changes.flatMap(({ old_string, new_string, new_source }) => {
    const [before, after] = [asText(old_string) ?? "", asText(new_string ?? new_source) ?? ""];
    return before === after ? [] : diffOf(before, after);
  }).join("\n") || undefined;
}

/** The diff that was applied. Unlike the requested one, it has line numbers and includes the user's amendments. */
export function appliedDiff(details: JsonObject): string | undefined {
  const hunks = asArray(details.structuredPatch).map(asObject).map((hunk) => {
    const header = `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`;
    return [header, ...asArray(hunk.lines)].join("\n");
  });
  if (hunks.length > 0) return hunks.join("\n");
  if (details.type === "create") return requestedDiff(details);
  const oldCell = asText(details.old_source);
  return oldCell && diffOf(oldCell, details.edit_mode === "delete" ? "" : asText(details.new_source) ?? "");
}
