import { existingHomes, possibleHomes } from "../agents/homes.ts";
import { AGENTS } from "../agents/registry.ts";
import type { Source } from "../agents/source.ts";
import { statOf } from "../files.ts";
import { deletedFile, sessionsFile, tracingVariables } from "../paths.ts";
import type { Index } from "./database.ts";
import { DEPTHS, TOP } from "./freshness.ts";
import type { Tracked } from "./ingest.ts";
import type { MarksState } from "./marks_state.ts";
import { storePremises } from "./premises.ts";
import { settledStamp } from "./stamps.ts";

/** An entry with what it belongs to. */
export type Root = Omit<Tracked, "id">;

/** Paths that every command checks, with the stamps that they had before they were used. */
export type Stamps = Map<string, number>;

function stampsOf(paths: string[]): Stamps {
  return new Map(paths.map((path) => [path, settledStamp(statOf(path))]));
}

export function stampMarks(): Stamps {
  return stampsOf([sessionsFile(), deletedFile()]);
}

/** Where the index starts to look. It also stores all that a later command must check to trust that choice. */
export function chooseRoots(index: Index, sources: Source[], marks: MarksState, marksStamps: Stamps): Root[] {
  const stamps = new Map(marksStamps);
  const { result: roots, variables } = tracingVariables(() => {
    const ofAgents = AGENTS.flatMap((agent) => {
      const unused = stampsOf(possibleHomes(agent, marks.homes[agent.name]));
      const homes = existingHomes(agent, marks.homes[agent.name]);
      for (const [path, stamp] of unused) if (!homes.includes(path)) stamps.set(path, stamp);
      return homes.flatMap((home) => {
        const [first, ...others] = agent.roots(home);
        const companions = [...first.companions ?? [], ...agent.activityFiles?.(home) ?? []];
        return [{ ...first, companions }, ...others].map((entry) => ({ source: agent, home, entry }));
      });
    });
    // Called for the variable that it reads.
    sessionsFile();
    const others = sources.flatMap((source) => source.roots("").map((entry) => ({ source, home: "", entry })));
    return [...ofAgents, ...others];
  });
  storePremises(index, variables);
  // Negative ids leave the entries' numbering alone.
  index.run("DELETE FROM watched WHERE id < 0");
  index.run(
    `INSERT INTO watched SELECT -1 - key, ${DEPTHS.none}, value ->> 1, value ->> 0, ${TOP} FROM json_each(?)`,
    JSON.stringify([...stamps]),
  );
  return roots;
}
