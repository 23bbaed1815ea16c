// The installer has Deno compile the programs' parts into caches. This says which caches there are, and what each holds.
import { AGENTS } from "../lib/agents/registry.ts";
import { COMMANDS } from "../lib/cli/table.ts";
import type { Programs } from "./release.ts";
import type { Part } from "./scripts.ts";

/** Besides those that have a short name. */
const WAITED_FOR = ["picker", "complete", "status", "show", "stats", "report", "recall"];
/** The registry begins with the agents that most people use. The others' code is compiled when it is needed. */
const CACHED_AGENTS = 2;

/**
 * Writes a line for each cache: the program, the name and short name of the command that it serves (`any` for all
 * others), and the numbers of the parts to load for it.
 */
export function writeCacheList(folder: string, programs: Programs, form: "compiled" | "scripts"): void {
  const lines = [...programs].flatMap(([program, parts]) => {
    const line = (name: string, short: string, parts: Part[]): string =>
      `${program} ${name} ${short} ${parts.map(({ number }) => number)}\n`;
    if (form === "scripts") return line("any", "any", parts);
    // A compiled program reads the whole of its cache at each start, so each everyday command gets a small one.
    const everyday = program === "xmarks"
      ? COMMANDS.filter(({ name, short }) => short || WAITED_FOR.includes(name))
      : [];
    return [...everyday, { name: "any", short: "any" }].map(({ name, short = name }) =>
      line(name, short, parts.filter(({ module }) => isUsuallyNeeded(module, program, name)))
    );
  });
  Deno.writeTextFileSync(`${folder}/caches`, lines.join(""));
}

/** Not the command's own part. The installer runs the command, and Deno caches nothing if a part loads twice at once. */
function isUsuallyNeeded(module: string, program: string, command: string): boolean {
  const [, agent] = /^lib\/agents\/(\w+)\//.exec(module) ?? [];
  if (agent) return AGENTS.slice(0, CACHED_AGENTS).some(({ name }) => name === agent) && !module.endsWith("/route.ts");
  if (["lib/recall/best.ts", "lib/cli/commands/find/json.ts"].includes(module)) return command === "find";
  if (module === "lib/store/open_sessions.ts") return command === "jobs" || command === "history";
  if (module === "lib/cli/picker/pick.ts") return command === "go";
  return module === "lib/index/refresh/refresh.ts" || (program === "xmarks-hook" && module.startsWith("lib/hooks/"));
}
