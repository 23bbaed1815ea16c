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

/** Each session's slices must come together, as the Store gives them. */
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
  for (const slice of slices) {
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
  let active = 0;
  let counted = -Infinity;
  for (const { from, to } of slices.toSorted((a, b) => a.from - b.from)) {
    if (to <= counted) continue;
    active += to - Math.max(from, counted);
    counted = to;
  }
  return active;
}

export function allTokens({ input, output, cacheRead, cacheWrite }: Tokens): number | null {
  return plus(plus(input, output), plus(cacheRead, cacheWrite));
}

/** The names of the models, the one that wrote most first. */
export function modelsOf(slices: Slice[]): string[] {
  const written = new Map<string, number>();
  for (const { model, output } of slices) if (model) written.set(model, (written.get(model) ?? 0) + (output ?? 0));
  return [...written.keys()].sort((a, b) => written.get(b)! - written.get(a)!);
}
