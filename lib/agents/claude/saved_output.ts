// Claude Code moves a large output to a file, and leaves only its start in the transcript.
import { namesIn, toText } from "../../core/files.ts";
import { dirname } from "../../core/paths.ts";
import type { Entry, Reading } from "../source.ts";

/** Of a longer output that has a file of its own, the start and the end are read. */
const MOST_SAVED_BYTES = 8 * 1024 * 1024;

export const SAVED_OUTPUT: string = "<persisted-output>";

/** Subagents use the folder of their session. */
function outputFolder({ path, session }: Entry): string {
  const ofSession = /^(.*)\/subagents\/(?!.*\/projects\/)/s.exec(path)?.[1] ?? `${dirname(path)}/${session}`;
  return `${ofSession}/tool-results`;
}

export function outputFiles(transcript: Entry): string[] {
  const folder = outputFolder(transcript);
  return namesIn(folder).filter((name) => name.endsWith(".txt")).map((name) => `${folder}/${name}`);
}

/** The whole output, if details are wanted. The path in the transcript is not trusted, and may be out of date. */
export function savedOutput({ entry, wantsDetails }: Reading, text: string): string | undefined {
  const named = wantsDetails && text.startsWith(SAVED_OUTPUT) && /saved to: .*[\\/]([\w-]+\.txt)\n/.exec(text);
  if (!named) return undefined;
  try {
    return bothEnds(`${outputFolder(entry)}/${named[1]}`).trimEnd();
  } catch {
    // The transcript still has the start of it.
    return undefined;
  }
}

function bothEnds(path: string): string {
  using file = Deno.openSync(path);
  const { size } = file.statSync();
  if (size <= MOST_SAVED_BYTES) return toText(Deno.readFileSync(path));
  const half = new Uint8Array(MOST_SAVED_BYTES / 2);
  const [start, end] = [0, size - half.length].map((offset) => {
    file.seekSync(offset, Deno.SeekMode.Start);
    return toText(half.subarray(0, file.readSync(half) ?? 0));
  });
  // Part of a line could be part of a secret, which masking would not recognise.
  return `${start.slice(0, start.lastIndexOf("\n") + 1)}[…]${end.replace(/^[^\n]*/, "")}`;
}
