import type { Agent } from "./agent.ts";

/** The agent that a hook was called for. The busiest ones load alone, since the whole registry takes 2 ms. */
export async function agentOfHook(name: string): Promise<Agent> {
  if (name === "claude") return (await import("./claude/mod.ts")).claude;
  if (name === "codex") return (await import("./codex/mod.ts")).codex;
  return (await import("./registry.ts")).requireAgent(name);
}
