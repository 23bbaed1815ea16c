import { AGENTS } from "../../agents/registry.ts";
import { existingHomes, possibleHomes } from "../../agents/shared/homes.ts";
import type { Source } from "../../agents/source.ts";
import { statOf } from "../../core/files.ts";
import { deletedFile, sessionsFile, tracingVariables } from "../../core/paths.ts";
import { settledStamp } from "../../core/stamps.ts";
import type { Index } from "../db/database.ts";
import type { MarksState } from "../marks_state.ts";
import { premisesHold, storePremises } from "../premises.ts";
import type { Tracked } from "./read_file.ts";
import { DEPTHS, MARKS, TOP } from "./survey.ts";

/** An entry with what it belongs to. */
export type Root = Omit<Tracked, "id">;

/** Where the index starts to look. It also stores all that a later command must check to trust that choice. */
export function chooseRoots(index: Index, sources: Source[], marks: MarksState): Root[] {
  const stamps = new Map<string, number>();
  const { result: roots, variables } = tracingVariables(() => {
    const ofAgents = AGENTS.flatMap((agent) => {
      // Stamped before the choice, so that a home which appears meanwhile shows next time.
      const possible = possibleHomes(agent, marks.homes[agent.name]).map((home) => {
        const info = statOf(home);
        // A folder may become a home when a symlink in it gets its target.
        const inside = info?.isDirectory ? agent.roots(home).map(({ path }) => ({ path, info: statOf(path) })) : [];
        return { home, looks: [{ path: home, info }, ...inside] };
      });
      const homes = existingHomes(agent, marks.homes[agent.name]);
      for (const { path, info } of possible.flatMap(({ home, looks }) => homes.includes(home) ? [] : looks)) {
        stamps.set(path, settledStamp(info));
      }
      return homes.flatMap((home) => {
        const [first, ...others] = agent.roots(home);
        const companions = [...first.companions ?? [], ...agent.activityFiles?.(home) ?? []];
        return [{ ...first, companions }, ...others].map((entry) => ({ source: agent, home, entry }));
      });
    });
    // In here, so that the variable which names sessions.jsonl is traced too.
    watchMarks(index, marks);
    const others = sources.flatMap((source) => source.roots("").map((entry) => ({ source, home: "", entry })));
    return [...ofAgents, ...others];
  });
  storePremises(index, variables);
  index.run(`DELETE FROM watched WHERE owner = ${TOP}`);
  [...stamps].forEach(([path, stamp], nth) => watch(index, -3 - nth, TOP, path, stamp));
  return roots;
}

/** True when nothing that `chooseRoots` went by has changed, as long as the rows name the same homes. */
export function rootsStand(index: Index, stale: number[]): boolean {
  const query = `SELECT 1 FROM entries WHERE id IN (SELECT value FROM json_each(?)) AND parent = ${TOP} AND home <> ''`;
  return !stale.includes(TOP) && premisesHold(index) && !index.value(query, JSON.stringify(stale));
}

export function watchMarks(index: Index, { stamps }: MarksState): void {
  watch(index, -1, MARKS, sessionsFile(), stamps.rows);
  watch(index, -2, MARKS, deletedFile(), stamps.deleted);
}

/** Has every command check a path. Negative ids leave the entries' numbering alone. */
function watch(index: Index, id: number, owner: number, path: string, stamp: number): void {
  index.run("INSERT OR REPLACE INTO watched VALUES (?, ?, ?, ?, ?)", id, DEPTHS.none, stamp, path, owner);
}
