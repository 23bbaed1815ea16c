import type { Context } from "../core/context.ts";
import { makeDir, namesIn, statOf } from "../core/files.ts";
import { withLock } from "../core/lock.ts";
import { dataDir, homeDir, isWindows } from "../core/paths.ts";

const SPLIT_FILES = ["journal.tsv", "journal.jsonl", "marks.tsv", "marks.jsonl"];
/** The oldest marks file was itself called ~/.xmarks. It is moved to this name while the folder is created. */
export const PARKED_MARKS: string = ".xmarks-marks";

/**
 * Brings the files of earlier releases into ~/.xmarks/sessions.jsonl. The originals are renamed to .bak last,
 * and sessions that already have a row are left alone, so an interrupted run is simply repeated.
 */
export async function upgradeEarlierFiles(context: Context): Promise<void> {
  // The earlier releases never ran on Windows.
  if (isWindows) return;
  const data = statOf(dataDir());
  if (data?.isDirectory && data.mode! & 0o077) closeToOthers(dataDir());
  if (data?.isDirectory ? earlierFiles().length === 0 : !hasEarlierRoot()) return;
  // The home directory is locked, because no lock file can go in ~/.xmarks while that may still be a file.
  const home = Deno.openSync(homeDir());
  try {
    await home.lock(true);
    const folder = `${homeDir()}/.agentmarks`;
    if (!statOf(dataDir()) && statOf(folder)?.isDirectory) Deno.renameSync(folder, dataDir());
    if (statOf(dataDir())?.isFile) Deno.renameSync(dataDir(), `${homeDir()}/${PARKED_MARKS}`);
    makeDir(dataDir());
    Deno.chmodSync(dataDir(), 0o700);
    const target = `${dataDir()}/sessions.jsonl`;
    const { convert } = await import("lib/legacy/earlier_rows.ts");
    await withLock(target, () => convert(earlierFiles(), target, context));
  } finally {
    home.close();
  }
}

/** The earlier releases left their folder, with prompts in it, readable by everyone. */
function closeToOthers(folder: string): void {
  try {
    Deno.chmodSync(folder, 0o700);
  } catch {
    // The folder cannot be changed now. A later run will try again.
  }
}

function hasEarlierRoot(): boolean {
  return statOf(dataDir()) !== undefined || statOf(`${homeDir()}/.agentmarks`)?.isDirectory === true ||
    earlierFiles().length > 0;
}

function earlierFiles(): string[] {
  const present = namesIn(dataDir());
  return [".xmarks-journal", PARKED_MARKS].map((name) => `${homeDir()}/${name}`).filter(statOf)
    .concat(SPLIT_FILES.filter((name) => present.includes(name)).map((name) => `${dataDir()}/${name}`));
}
