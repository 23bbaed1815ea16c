import { asArray, asInteger, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { diffOf } from "../shared/diff.ts";
import { changesInPatch, type FileChange } from "../shared/patch.ts";
import { hunksIn } from "../shared/tool_texts.ts";

/** The changes that a call asks for. Older releases have `MultiEdit`, with a list of them for one file. */
export function requestedChanges(tool: unknown, input: JsonObject, withDiffs?: boolean): FileChange[] {
  if (tool === "ApplyPatch") return changesInPatch(asText(input.input) ?? asText(input.patch) ?? "", withDiffs);
  const file = asText(input.file_path);
  if (!file || (tool !== "Create" && tool !== "Edit" && tool !== "MultiEdit")) return [];
  if (!withDiffs) return [{ file }];
  const hunks = (Array.isArray(input.changes) ? input.changes : [input]).map(asObject)
    .map(({ old_str, new_str, content }) => diffOf(asText(old_str) ?? "", asText(new_str ?? content) ?? ""));
  return [{ file, diff: hunks.join("\n") }];
}

/** The changes that a call made. Its result has line numbers, and tells for which files a patch failed. */
export function madeChanges(requested: FileChange[], result: string, withDiffs?: boolean): FileChange[] {
  const { success, files, diffLines } = parseObject(result) ?? {};
  if (success === false) return [];
  if (!Array.isArray(files)) {
    return requested.map(({ file, diff }) => ({ file, diff: withDiffs ? hunksOf(diffLines) ?? diff : undefined }));
  }
  return files.map(asObject).filter(({ error }) => !error).flatMap(({ file_path, moved_to, diff }) =>
    [file_path, moved_to].flatMap((path) => asText(path) ?? []).map((file, nth) => {
      const reported = withDiffs && nth === 0 ? hunksIn(diff) : undefined;
      return { file, diff: reported ?? requested.find((change) => file.endsWith(change.file))?.diff };
    })
  );
}

function hunksOf(diffLines: unknown): string | undefined {
  const hunks: JsonObject[][] = [[]];
  for (const line of asArray(diffLines).map(asObject)) {
    // A line without a number stands for those that were left out.
    if (line.lineNumber) hunks.at(-1)!.push(line);
    else hunks.push([]);
  }
  return hunks.filter(({ length }) => length > 0).map(hunkText).join("\n") || undefined;
}

function hunkText(lines: JsonObject[]): string {
  const range = (side: "old" | "new"): string => {
    const numbers = lines.flatMap(({ lineNumber }) => asInteger(asObject(lineNumber)[side]) ?? []);
    return `${numbers[0] ?? 0},${numbers.length}`;
  };
  const body = lines.map(({ type, content }) =>
    (type === "added" ? "+" : type === "removed" ? "-" : " ") + (asText(content) ?? "")
  );
  return [`@@ -${range("old")} +${range("new")} @@`, ...body].join("\n");
}
