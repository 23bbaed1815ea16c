import type { CommandRun, Edit, Outcome, SessionEvent } from "../../agents/events.ts";
import type { Sought } from "../../agents/shared/sought.ts";
import { newReading } from "../../agents/source.ts";
import { messageOf } from "../../core/errors.ts";
import { withTilde } from "../../core/paths.ts";
import { maskPrinted, printsSecret } from "../../core/secrets/printed.ts";
import type { Spool, Spooled } from "../../core/spool.ts";
import { fingerprint } from "../../core/text.ts";
import type { FileToRead } from "../../index/query/details.ts";
import { sourceNamed } from "../../index/refresh/roots.ts";

/** The kinds of step that have a detail: what a command printed, or an edit's diff. */
export type DetailedKind = "command" | "edit";

/** The details of each kind, by the fingerprint of their step. One may have come in several pieces. Not masked. */
export type Details = Record<DetailedKind, Map<number, Spooled[]>>;

export interface DetailReading {
  wants(kind: DetailedKind, fingerprint: number): boolean;
  /**
   * The test of `history.filter`, or null if no filter is set. If it is left out, an output that several commands share
   * is withheld.
   */
  hides?: ((commands: string[]) => boolean[]) | null;
  spool: Spool;
  warn(message: string): void;
  sought?: Sought;
  /**
   * Reading stops at the first detail for which this returns true. It is not called for a command that is still
   * running.
   */
  isEnough?(kind: DetailedKind, fingerprint: number, pieces: Spooled[]): boolean;
}

/** The fingerprint of the step that a detail belongs to, and its command. */
interface Owner {
  step?: number;
  command?: string;
}

class Enough extends Error {}

/** Reads the outputs and diffs in these files. If a file cannot be read to its end, it warns and keeps what it has. */
export async function readDetails(files: FileToRead[], reading: DetailReading): Promise<Details> {
  const { wants, hides, spool, warn, sought, isEnough } = reading;
  const details: Details = { command: new Map(), edit: new Map() };
  const callers = new Map<string, Owner>();
  const allowsOutputOf = (commands: string[]): boolean =>
    hides !== undefined && !commands.some(printsSecret) &&
    !hides?.(commands).some((isHidden, at) => isHidden || !commands[at]);
  const keep = (event: Edit | CommandRun | Outcome, { step, command = "" }: Owner = {}): void => {
    const [kind, text] = event.kind === "edit" ? ["edit", event.diff] as const : ["command", event.printed] as const;
    if (step === undefined || !text || !wants(kind, step)) return;
    const pieces = event.kind === "outcome" && event.continues && details[kind].get(step) || [];
    pieces.push(spool.put(maskPrinted(command, text)));
    details[kind].set(step, pieces);
    if ((event.kind === "edit" || event.status !== "running") && isEnough?.(kind, step, pieces)) throw new Enough();
  };
  const take = (event: SessionEvent): void => {
    if (event.kind === "command") callers.set(event.call, { step: fingerprint(event.key), command: event.command });
    if (event.kind === "command" || event.kind === "outcome") keep(event, callers.get(event.call));
    else if (event.kind === "edit") keep(event, { step: fingerprint(event.key) });
  };
  for (const { source, home, entry } of files) {
    callers.clear();
    try {
      await (await sourceNamed(source)!.load()).read({
        ...newReading(entry, home, take),
        wantsDetails: true,
        allowsOutputOf,
        sought,
        warn,
      });
    } catch (error) {
      if (error instanceof Enough) break;
      warn(`cannot read all of ${withTilde(entry.path)}: ${messageOf(error)}`);
    }
  }
  return details;
}
