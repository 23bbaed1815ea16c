import type { CommandRun, Edit, Outcome, SessionEvent } from "../../agents/events.ts";
import type { Sought } from "../../agents/shared/sought.ts";
import { newReading } from "../../agents/source.ts";
import { messageOf } from "../../core/errors.ts";
import { withTilde } from "../../core/paths.ts";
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
  spool: Spool;
  warn(message: string): void;
  sought?: Sought;
  /** Reading stops at the first detail of which this is true. It is not asked while more of one may follow. */
  isEnough?(kind: DetailedKind, fingerprint: number, pieces: Spooled[]): boolean;
}

class Enough extends Error {}

/** Reads files from their start. Of one that cannot be read to its end, it gives what came before, and warns. */
export async function readDetails(files: FileToRead[], reading: DetailReading): Promise<Details> {
  const { wants, spool, warn, sought, isEnough } = reading;
  const details: Details = { command: new Map(), edit: new Map() };
  const callers = new Map<string, number>();
  const keep = (event: Edit | CommandRun | Outcome, step: number | undefined): void => {
    const [kind, text] = event.kind === "edit" ? ["edit", event.diff] as const : ["command", event.printed] as const;
    if (step === undefined || !text || !wants(kind, step)) return;
    const pieces = event.kind === "outcome" && event.continues && details[kind].get(step) || [];
    pieces.push(spool.put(text));
    details[kind].set(step, pieces);
    if ((event.kind === "edit" || event.status !== "running") && isEnough?.(kind, step, pieces)) throw new Enough();
  };
  const take = (event: SessionEvent): void => {
    if (event.kind === "command") callers.set(event.call, fingerprint(event.key));
    if (event.kind === "command" || event.kind === "outcome") keep(event, callers.get(event.call));
    else if (event.kind === "edit") keep(event, fingerprint(event.key));
  };
  for (const { source, home, entry } of files) {
    callers.clear();
    try {
      await sourceNamed(source)!.read({ ...newReading(entry, home, take), wantsDetails: true, sought, warn });
    } catch (error) {
      if (error instanceof Enough) break;
      warn(`cannot read all of ${withTilde(entry.path)}: ${messageOf(error)}`);
    }
  }
  return details;
}
