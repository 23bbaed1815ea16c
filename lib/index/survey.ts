import { existingHomes } from "../agents/homes.ts";
import { AGENTS } from "../agents/registry.ts";
import type { Source } from "../agents/source.ts";
import type { Index } from "./database.ts";
import { type Need, staleEntries } from "./freshness.ts";
import { areMarksCurrent, type MarksState, storedMarksState } from "./marks_state.ts";
import type { Root } from "./tree.ts";

export interface RefreshOptions extends Need {
  /** Sources beside the agents: logs and the archive. */
  sources: Source[];
  onProgress?(done: number, total: number): void;
}

/** What a look at the disk found, as of one state of the index. */
export interface Survey {
  generation: string | undefined;
  stale: number[];
  isCurrent: boolean;
}

export function rootsOf(sources: Source[], marks: MarksState): Root[] {
  const ofAgents = AGENTS.flatMap((source) =>
    existingHomes(source, marks.homes[source.name]).flatMap((home) => {
      const [first, ...others] = source.roots(home);
      const companions = [...first.companions ?? [], ...source.activityFiles?.(home) ?? []];
      return [{ ...first, companions }, ...others].map((entry) => ({ source, home, entry }));
    })
  );
  return [...ofAgents, ...sources.flatMap((source) => source.roots("").map((entry) => ({ source, home: "", entry })))];
}

export function signatureOf(roots: Root[]): string {
  return roots.map(({ entry }) => entry.path).join("\n");
}

/** Compares the index with the disk, and writes nothing. */
export function survey(index: Index, options: RefreshOptions): Survey {
  const marks = storedMarksState(index);
  const stale = staleEntries(index, options);
  const isCurrent = stale.length === 0 && areMarksCurrent(marks) &&
    index.meta("roots") === signatureOf(rootsOf(options.sources, marks));
  return { generation: index.meta("generation"), stale, isCurrent };
}
