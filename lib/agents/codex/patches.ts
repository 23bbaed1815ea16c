import { asObject, asText } from "../../core/json.ts";
import { diffOf } from "../shared/diff.ts";
import type { FileChange } from "../shared/patch.ts";
import { hunksIn } from "../shared/tool_texts.ts";

/** The changes that Codex reports after it has applied a patch. */
export function reportedChanges(changes: unknown, withDiffs: boolean | undefined): FileChange[] {
  return Object.entries(asObject(changes)).flatMap(([file, value]) => {
    const { type, content, unified_diff, move_path } = asObject(value);
    const text = asText(content) ?? "";
    const diff = !withDiffs
      ? undefined
      : text
      ? (type === "delete" ? diffOf(text, "", 1) : diffOf("", text, 1))
      : hunksIn(unified_diff)?.replace(/\n+Moved to: .*\s*$/, "");
    const movedTo = asText(move_path);
    return movedTo ? [{ file }, { file: movedTo, diff }] : [{ file, diff }];
  });
}

export function holdsPatch(command: string): boolean {
  return command.includes("*** Begin Patch") && /(?:^|[\n;&|])\s*apply_?patch\b/.test(command);
}

/** Codex applies such a command itself, without a shell. */
export function isOnlyPatch(command: string): boolean {
  return /^\s*(?:cd\s[^\n&;]+&&\s*)?apply_?patch\b/.test(command) && /\*\*\* End Patch\W*\w*\s*$/.test(command);
}
