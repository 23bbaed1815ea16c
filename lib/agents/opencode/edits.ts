import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { diffOf } from "../shared/diff.ts";
import { hunksIn } from "../shared/tool_texts.ts";

const EDIT_TOOLS = ["edit", "multiedit", "write", "apply_patch", "patch"];

/** One file that a tool changed. Its diff is only worked out when it is wanted. */
export interface FileChange {
  path: string;
  diff(): string | undefined;
}

/** The files that a completed call of a tool changed. */
export function changesOf(tool: string, state: JsonObject): FileChange[] {
  if (!EDIT_TOOLS.includes(tool)) return [];
  const [input, metadata] = [asObject(state.input), asObject(state.metadata)];
  const files = asArray(metadata.files).map(asObject);
  const path = asText(input.filePath ?? input.path);
  if (path) return [{ path, diff: () => reportedDiff(files[0] ?? metadata) ?? diffFromInput(input) }];
  return files.flatMap((file) => {
    const path = asText(file.filePath ?? file.file);
    return path ? [{ path, diff: () => reportedDiff(file) }] : [];
  });
}

function reportedDiff({ patch, diff }: JsonObject): string | undefined {
  return hunksIn(patch ?? diff);
}

/** What a file held before it was overwritten is not recorded. */
function diffFromInput(input: JsonObject): string | undefined {
  if (typeof input.content === "string") return diffOf("", input.content, 1);
  const replacements = (input.edits ? asArray(input.edits).map(asObject) : [input]).filter((edit) =>
    "newString" in edit
  );
  return replacements.map((edit) => diffOf(asText(edit.oldString) ?? "", asText(edit.newString) ?? "")).join("\n") ||
    undefined;
}
