import { toBytes } from "../core/files.ts";
import { runsXmarks } from "../core/own_commands.ts";
import { MASK } from "../core/secrets/mask.ts";
import { fingerprint } from "../core/text.ts";
import type { Run } from "../store/types.ts";
import { isLookAround } from "./look_around.ts";

export const MAX_COMMAND_BYTES: number = 2048;

/** Why commands were not written, and how many for each reason. */
export type Skipped = Record<
  "present" | "secret" | "long" | "typed" | "own" | "notPosix" | "filtered" | "empty" | "crowded",
  number
>;

/** A command that may enter history, however often it ran. */
export interface Candidate {
  command: string;
  /** As the agent gave it, which is how agent-history wrote it. */
  original: string;
  /** When it last ran. */
  used: number;
  lookAround: boolean;
  /** Stands for that run. */
  run: number;
}

/** Without the blank edges that shells drop, and that do not change what it does. */
function trimmed(command: string): string {
  const text = command.replace(/^[ \t\n]+/, "");
  const short = text.replace(/\n+$/, "");
  return short.endsWith("\\") ? text : short;
}

function objection({ command, by, notPosix }: Run): keyof Skipped | undefined {
  if (by === "user") return "typed";
  if (notPosix) return "notPosix";
  if (command.length > MAX_COMMAND_BYTES || toBytes(command).length > MAX_COMMAND_BYTES) return "long";
  if (runsXmarks(command)) return "own";
  if (command.includes(MASK)) return "secret";
  // The index shows NUL as ␀, and no shell can run that.
  if (command.trim() === "" || command.includes("\u2400")) return "empty";
}

/** Oldest first, as `records` are. */
export function candidatesOf(records: Run[]): { candidates: Candidate[]; skipped: Skipped } {
  const skipped: Skipped = {
    present: 0,
    secret: 0,
    long: 0,
    typed: 0,
    own: 0,
    notPosix: 0,
    filtered: 0,
    empty: 0,
    crowded: 0,
  };
  const latest = new Map<string, Candidate>();
  for (const record of records) {
    const reason = objection(record);
    if (reason) {
      skipped[reason]++;
      continue;
    }
    const command = trimmed(record.command);
    if (latest.delete(command)) skipped.present++;
    const run = fingerprint(`${record.time} ${command}`);
    latest.set(command, {
      command,
      original: record.command,
      used: record.time,
      lookAround: isLookAround(command),
      run,
    });
  }
  return { candidates: [...latest.values()], skipped };
}
