import { AGENTS } from "../../agents/registry.ts";
import { distinctFolders, homesInScope } from "../../agents/shared/homes.ts";
import type { Entry, Source } from "../../agents/source.ts";
import { namesIn } from "../../core/files.ts";
import { homeDir } from "../../core/paths.ts";
import type { Settings } from "../../core/settings.ts";
import { OWN_SOURCES } from "../../marks/sources.ts";

/** A folder or file that the index follows, with the source that reads it. Only an agent's has a home. */
export interface Followed {
  source: Source;
  home: string;
  entry: Entry;
}

export function sourceNamed(name: string | undefined): Source | undefined {
  return [...AGENTS, ...OWN_SOURCES].find((source) => source.name === name);
}

/** Where the index starts to look. `known` are the homes that stored rows name, by agent. */
export function rootsInScope(settings: Settings, known: Record<string, string[]>): Followed[] {
  const names = namesIn(homeDir());
  const ofAgents = AGENTS.flatMap((agent) =>
    distinctFolders(homesInScope(agent, settings, known[agent.name] ?? [], names), names).flatMap((home) => {
      const [first, ...others] = agent.roots(home);
      const companions = [...first.companions ?? [], ...agent.activityFiles?.(home) ?? []];
      return [{ ...first, companions }, ...others].map((entry) => ({ source: agent, home, entry }));
    })
  );
  const others = OWN_SOURCES.flatMap((source) => source.roots("").map((entry) => ({ source, home: "", entry })));
  // The reader's version is part of each root, so a new version makes the index read everything below it again.
  return [...ofAgents, ...others].map((root) => ({ ...root, entry: { ...root.entry, readBy: root.source.version } }));
}

/** An entry that differs in any way counts as another one. */
export function identityOf({ source, home, entry }: Followed): string {
  return `${source.name} ${home} ${JSON.stringify(entry)}`;
}
