import type { SessionEvent } from "../../agents/events.ts";
import { newReading } from "../../agents/source.ts";
import { messageOf } from "../../core/errors.ts";
import { withTilde } from "../../core/paths.ts";
import { fingerprint } from "../../core/text.ts";
import type { IndexedFile } from "../../index/query/details.ts";
import { sourceNamed } from "../../index/refresh/roots.ts";
import type { Spool, Spooled } from "./spool.ts";

/** The kinds of step that have a detail: what a command printed, or an edit's diff. */
export type DetailedKind = "command" | "edit";

/** The details of each kind, by the fingerprint of their step. One may have come in several pieces. Not masked. */
export type Details = Record<DetailedKind, Map<number, Spooled[]>>;

export interface DetailReading {
  wants(kind: DetailedKind, fingerprint: number): boolean;
  spool: Spool;
  warn(message: string): void;
}

/** Reads files from their start. Of one that cannot be read to its end, it gives what came before, and warns. */
export async function readDetails(files: IndexedFile[], { wants, spool, warn }: DetailReading): Promise<Details> {
  const details: Details = { command: new Map(), edit: new Map() };
  const callers = new Map<string, number>();
  const keep = (kind: DetailedKind, step: number | undefined, text: string | undefined, continues = false): void => {
    if (step === undefined || !text || !wants(kind, step)) return;
    const earlier = continues && details[kind].get(step);
    if (earlier) earlier.push(spool.put(text));
    else details[kind].set(step, [spool.put(text)]);
  };
  const take = (event: SessionEvent): void => {
    if (event.kind === "edit") keep("edit", fingerprint(event.key), event.diff);
    else if (event.kind === "outcome") keep("command", callers.get(event.call), event.printed, event.continues);
    else if (event.kind === "command") {
      const step = fingerprint(event.key);
      callers.set(event.call, step);
      keep("command", step, event.printed);
    }
  };
  for (const { source, home, entry } of files) {
    callers.clear();
    try {
      await sourceNamed(source)!.read({ ...newReading(entry, home, take), wantsDetails: true, warn });
    } catch (error) {
      warn(`cannot read all of ${withTilde(entry.path)}: ${messageOf(error)}`);
    }
  }
  return details;
}
