import { UserError } from "../core/errors.ts";
import type { Agent } from "./agent.ts";
import { antigravity } from "./antigravity/mod.ts";
import { claude } from "./claude/mod.ts";
import { codex } from "./codex/mod.ts";
import { copilot } from "./copilot/mod.ts";
import { cursor } from "./cursor/mod.ts";
import { gemini } from "./gemini/mod.ts";
import { opencode } from "./opencode/mod.ts";

export const AGENTS: Agent[] = [claude, codex, gemini, opencode, copilot, cursor, antigravity];

export function findAgent(name: string): Agent | undefined {
  return AGENTS.find((agent) => agent.name === name);
}

export function requireAgent(name: string): Agent {
  const agent = findAgent(name);
  if (agent) return agent;
  throw new UserError(`"${name}" is not a known agent; use one of ${AGENTS.map((known) => known.name).join(", ")}`, 2);
}

/** The ids that agents above this process have exported. */
export function exportedIds(): string[] {
  return AGENTS.flatMap((agent) => agent.currentSession?.() ?? []);
}
