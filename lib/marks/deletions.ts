import { readText, writeAtomic } from "../core/files.ts";
import { deletedFile, fileNameOf } from "../core/paths.ts";

/** The ids that `xd` removed. The file has one per line, percent-encoded. */
export function deletedIds(): string[] {
  return (readText(deletedFile()) ?? "").split(/\s+/).filter(Boolean).map((line) => {
    try {
      return decodeURIComponent(line);
    } catch {
      return line;
    }
  });
}

export function isDeleted(id: string): boolean {
  return deletedIds().includes(id);
}

/** The caller holds the sessions lock. */
export function setDeleted(id: string, deleted: boolean): void {
  const ids = new Set(deletedIds());
  if (ids.has(id) === deleted) return;
  if (deleted) ids.add(id);
  else ids.delete(id);
  writeAtomic(deletedFile(), [...ids].map((each) => `${fileNameOf(each)}\n`).join(""));
}
