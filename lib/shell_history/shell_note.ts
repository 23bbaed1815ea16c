import { readText } from "../core/files.ts";
import { dataDir, env } from "../core/paths.ts";

export const SHELLS = ["zsh", "bash", "fish"] as const;
export type Shell = typeof SHELLS[number];

/** An interactive shell's history settings, as recorded by the script that it sources. */
export interface ShellNote {
  /** Empty when the shell saves no history. */
  path: string;
  options: string[];
  /** How many entries it loads and saves. Absent when there is no limit. */
  size?: number;
}

export function historyStateDir(): string {
  return `${dataDir()}/history`;
}

/** The settings of the shell that started this process, or else of the last one that showed a prompt. */
export function shellNote(shell: Shell): ShellNote | undefined {
  const note = env(`XMARKS_${shell.toUpperCase()}_HISTORY`) ?? readText(`${historyStateDir()}/${shell}`);
  const parts = /^([^:]*):(.*?)\n?$/s.exec(note ?? "");
  if (!parts) return undefined;
  const sizes = Array.from(parts[1].matchAll(/\bsize=(\d+)/g), ([, size]) => Number(size));
  return { options: parts[1].split(","), path: parts[2], size: sizes.length > 0 ? Math.min(...sizes) : undefined };
}
