import { expandGlobSync } from "@std/fs/expand-glob";
import type { Agent } from "../../lib/agents/agent.ts";
import { loadAgents } from "../../lib/agents/registry.ts";
import type { Entry } from "../../lib/agents/source.ts";
import { FIXTURES, parseLines, type Sandbox } from "../support/sandbox.ts";

/** What the tests that run on every agent need to know. `fixtures/AGENT/samples.ts` exports one as `samples`. */
export interface Samples {
  /** The digest of what each version of the reader gives for `homes`, from 1 on. Add to it; never change it. */
  digests: string[];
  /** Folders below `fixtures/` that are each a home of the agent. */
  homes: string[];
  /** Finishes a home that was copied to this absolute path, as by making a database from SQL. */
  prepare?(box: Sandbox, home: string): unknown;
  /** Where it keeps sessions apart from its home, relative to the user's home. */
  storedOutside?: string[];
  /**
   * Each has one session that changed `two` to `three` in a file, and then had a command fail whose last line was the
   * word `printed`. `home` is a folder like those in `homes`, or a function that fills the usual home.
   */
  details?: { name: string; printed: string; home: string | ((box: Sandbox) => unknown) }[];
  /** For each format, the records to damage. The reader gets them as `content`, one on each line. */
  fuzz?: { records(): object[] | Promise<object[]>; entry?: Partial<Entry> }[];
}

export async function allSamples() {
  const all: [Agent, Samples][] = [];
  for (const agent of (await loadAgents())) {
    all.push([agent, (await import(`../fixtures/${agent.name}/samples.ts`)).samples]);
  }
  return all;
}

/** The agent's usual home, relative to the user's. */
export const homeOf = (agent: Agent) => agent.homes.usual.slice("~/".length);

export async function copyHome(box: Sandbox, samples: Samples, fixture: string, to: string) {
  box.copyFixture(fixture, to);
  await samples.prepare?.(box, box.path(to));
}

export function removeSessions(box: Sandbox, agent: Agent, samples: Samples) {
  return box.ok(["rm", "-rf", homeOf(agent), ...samples.storedOutside ?? []]);
}

/** The records of the files below `fixtures/` that have one on each line. */
export function recordsIn(glob: string) {
  return Array.from(expandGlobSync(glob, { root: FIXTURES }), ({ path }) => path).sort()
    .flatMap((path) => parseLines(Deno.readTextFileSync(path)));
}
