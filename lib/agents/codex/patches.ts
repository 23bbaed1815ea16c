import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { diffOf } from "../shared/diff.ts";
import type { FileChange } from "../shared/patch.ts";
import { hunksIn } from "../shared/tool_texts.ts";

/** The changes that Codex reports after it has applied a patch. */
export function reportedChanges(changes: unknown, withDiffs: boolean | undefined): FileChange[] {
  return Object.entries(asObject(changes)).flatMap(([file, value]) => {
    const change = asObject(value);
    const diff = withDiffs ? diffOfChange(change) : undefined;
    const movedTo = asText(change.move_path);
    return movedTo ? [{ file }, { file: movedTo, diff }] : [{ file, diff }];
  });
}

function diffOfChange({ type, content, unified_diff }: JsonObject): string | undefined {
  const text = asText(content);
  if (!text) return hunksIn(unified_diff)?.replace(/\n+Moved to: .*\s*$/, "");
  return type === "delete" ? diffOf(text, "", 1) : diffOf("", text, 1);
}

export function holdsPatch(command: string): boolean {
  return command.includes("*** Begin Patch") && /(?:^|[\n;&|])\s*apply_?patch\b/.test(command);
}

/** Whether a command is nothing but a patch. Codex applies those itself, without a shell. */
export function isOnlyPatch(command: string): boolean {
  return /^\s*(?:cd\s[^\n&;]+&&\s*)?apply_?patch\b/.test(command) && /\*\*\* End Patch\W*\w*\s*$/.test(command);
}
