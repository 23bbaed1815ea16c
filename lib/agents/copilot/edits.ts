import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { diffOf } from "../shared/diff.ts";
import { changesInPatch, type FileChange } from "../shared/patch.ts";
import { hunksIn } from "../shared/tool_texts.ts";

/** The changes that a call asks for. Older releases have one tool for viewing and changing files. */
export function requestedChanges({ toolName, arguments: input }: JsonObject, withDiffs?: boolean): FileChange[] {
  const { command, path, file_text, old_str, new_str, input: patch } = asObject(input);
  if (toolName === "apply_patch") return changesInPatch(asText(input) ?? asText(patch) ?? "", withDiffs);
  const isEdit = toolName === "create" || toolName === "edit" || toolName === "str_replace_editor";
  const file = asText(path);
  if (!isEdit || command === "view" || !file) return [];
  return [{ file, diff: withDiffs ? diffOf(asText(old_str) ?? "", asText(new_str ?? file_text) ?? "") : undefined }];
}

/** The changes that a call made. Older releases neither list the files nor give a diff with line numbers. */
export function madeChanges(
  { fileEdits, result }: JsonObject,
  requested: FileChange[],
  withDiffs?: boolean,
): FileChange[] {
  const listed = asArray(fileEdits).flatMap((edit) => asText(asObject(edit).path) ?? []);
  const files = listed.length > 0 ? listed : requested.map(({ file }) => file);
  if (!withDiffs) return files.map((file) => ({ file }));
  const diffs = (asText(asObject(result).detailedContent) ?? "").split(/^diff --git /m).slice(1);
  return files.map((file) => {
    const reported = diffs.find((diff) => diff.split("\n", 1)[0].endsWith(file.replace(/^[A-Za-z]:/, "")));
    const asked = requested.length === 1 ? requested[0] : requested.find((change) => file.endsWith(change.file));
    return { file, diff: hunksIn(reported) ?? asked?.diff };
  });
}
