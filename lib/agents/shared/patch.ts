// The patches that OpenAI's models write, which begin with `*** Begin Patch`.

export interface FileChange {
  file: string;
  diff?: string;
}

const FILE_HEADING = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|(Move to)): (.+)$/gm;

/** The changes that a patch asks for. A file that moves is changed under both names. */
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
