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
  /** The command before trimming, which is the form that agent-history wrote. */
  original: string;
  /** When it last ran. */
  used: number;
  lookAround: boolean;
  /** A fingerprint of that last run. */
  run: number;
}

/** Removes the leading blanks and final newlines that shells drop, unless that would change what the command does. */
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

/**
 * Picks the distinct commands that may enter history, and counts the rest. `records` and the result are oldest first.
 */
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
