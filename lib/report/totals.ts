import { plus, type Slice } from "../core/usage.ts";

export type Tokens = Pick<Slice, "input" | "output" | "cacheRead" | "cacheWrite">;

/** The sum of some slices. */
export interface Totals extends Tokens {
  sessions: number;
  prompts: number;
  commands: number;
  commits: number;
  /** In milliseconds. */
  active: number;
}

/** Adds slices up. Those of one session must be adjacent, as they are when they come from the Store. */
export function totalsOf(slices: Slice[]): Totals {
  const totals: Totals = {
    sessions: 0,
    prompts: 0,
    commands: 0,
    commits: 0,
    active: activeTime(slices),
    input: null,
    output: null,
    cacheRead: null,
    cacheWrite: null,
  };
  let session: string | undefined;
  for (let at = 0; at < slices.length; at++) {
    const slice = slices[at];
    if (slice.session !== session) totals.sessions++;
    session = slice.session;
    totals.prompts += slice.prompts;
    totals.commands += slice.commands;
    totals.commits += slice.commits;
    totals.input = plus(totals.input, slice.input);
    totals.output = plus(totals.output, slice.output);
    totals.cacheRead = plus(totals.cacheRead, slice.cacheRead);
    totals.cacheWrite = plus(totals.cacheWrite, slice.cacheWrite);
  }
  return totals;
}

/** The time in which at least one of the slices was active. */
export function activeTime(slices: Slice[]): number {
  const starts = new Float64Array(slices.length);
  const ends = new Float64Array(slices.length);
  for (let at = 0; at < slices.length; at++) {
    starts[at] = slices[at].from;
    ends[at] = slices[at].to;
  }
  // The time covered does not depend on which end belongs to which start, and plain numbers sort much faster.
  starts.sort();
  ends.sort();
  let active = 0;
  for (let at = 0; at < ends.length; at++) {
    active += ends[at] - (at > 0 ? Math.max(starts[at], ends[at - 1]) : starts[0]);
  }
  return active;
}

export function allTokens({ input, output, cacheRead, cacheWrite }: Tokens): number | null {
  return plus(plus(input, output), plus(cacheRead, cacheWrite));
}

/** The names of the models, sorted by their output tokens, highest first. */
export function modelsOf(slices: Slice[]): string[] {
  const written = new Map<string, number>();
  for (const { model, output } of slices) if (model) written.set(model, (written.get(model) ?? 0) + (output ?? 0));
  return [...written.keys()].sort((a, b) => written.get(b)! - written.get(a)!);
}
