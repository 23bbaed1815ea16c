import { asObject, asText } from "../../core/json.ts";
import { diffOf } from "../shared/diff.ts";

export interface FileChange {
  file: string;
  diff?: string;
}

const FILE_HEADING = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|(Move to)): (.+)$/gm;

/** The changes of a patch in Codex's own format. A file that moves is changed under both names. */
export function changesInPatch(patch: string, withDiffs: boolean | undefined): FileChange[] {
  const headings = [...patch.matchAll(FILE_HEADING)];
  return headings.map((heading, nth) => ({
    file: heading[2].trim(),
    diff: withDiffs ? hunksOf(patch.slice(heading.index + heading[0].length, headings[nth + 1]?.index)) : undefined,
  }));
}

/** Such a patch has no line numbers, and may leave out the first `@@`. */
function hunksOf(section: string): string | undefined {
  const body = section.split(/^\*\*\* End (?:Patch|of File)/m)[0].replace(/^\r?\n|\r?\n$/g, "");
  return body ? (body.startsWith("@@") ? body : `@@\n${body}`) : undefined;
}

/** The changes that Codex reports after it has applied a patch. */
export function reportedChanges(changes: unknown, withDiffs: boolean | undefined): FileChange[] {
  return Object.entries(asObject(changes)).flatMap(([file, value]) => {
    const { type, content, unified_diff, move_path } = asObject(value);
    const text = asText(content) ?? "";
    const diff = !withDiffs
      ? undefined
      : text
      ? (type === "delete" ? diffOf(text, "", 1) : diffOf("", text, 1))
      : /^@@[^]*/m.exec(asText(unified_diff) ?? "")?.[0].replace(/\n+Moved to: .*\s*$|\n$/, "");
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
