// Claude Code moves a large output to a file, and leaves only its start in the transcript.
import { namesIn } from "../../core/files.ts";
import { dirname } from "../../core/paths.ts";
import { outputInFile } from "../shared/output_file.ts";
import type { Entry, Reading } from "../source.ts";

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

/**
 * The whole output that a tool result refers to. Undefined if details are not wanted or its file is gone. Only the
 * file's name is taken from the transcript, since the folder there may be out of date and is not trusted.
 */
export function savedOutput({ entry, wantsDetails }: Reading, text: string): string | undefined {
  const named = wantsDetails && text.startsWith(SAVED_OUTPUT) && /saved to: .*[\\/]([\w-]+\.txt)\n/.exec(text);
  if (!named) return undefined;
  return outputInFile(`${outputFolder(entry)}/${named[1]}`);
}
