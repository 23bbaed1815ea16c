import { UserError } from "../core/errors.ts";
import { env } from "../core/paths.ts";
import type { Session } from "../core/session.ts";
import type { Agent, AgentProfile, Retention } from "./agent.ts";
import { profile as antigravity } from "./antigravity/profile.ts";
import { profile as claude } from "./claude/profile.ts";
import { profile as cline } from "./cline/profile.ts";
import { profile as codex } from "./codex/profile.ts";
import { profile as copilot } from "./copilot/profile.ts";
import { profile as crush } from "./crush/profile.ts";
import { profile as cursor } from "./cursor/profile.ts";
import { profile as droid } from "./droid/profile.ts";
import { profile as gemini } from "./gemini/profile.ts";
import { profile as kimi } from "./kimi/profile.ts";
import { profile as opencode } from "./opencode/profile.ts";
import { profile as pi } from "./pi/profile.ts";
import { profile as qwen } from "./qwen/profile.ts";

export const AGENTS: AgentProfile[] = [
  claude,
  codex,
  gemini,
  opencode,
  copilot,
  cursor,
  antigravity,
  pi,
  qwen,
  kimi,
  droid,
  cline,
  crush,
];

export function findAgent(name: string): AgentProfile | undefined {
  return AGENTS.find((agent) => agent.name === name);
}

export function requireAgent(name: string): AgentProfile {
  const agent = findAgent(name);
  if (agent) return agent;
  throw new UserError(`"${name}" is not a known agent; use one of ${AGENTS.map((known) => known.name).join(", ")}`, 2);
}

export function loadAgent(name: string): Promise<Agent> {
  return requireAgent(name).load();
}

export function loadAgents(): Promise<Agent[]> {
  return Promise.all(AGENTS.map((agent) => agent.load()));
}

/** How the agent's sessions are kept. Undefined where `canBeKept` is false. */
export async function loadKeeping(tool: string): Promise<Agent["keeping"]> {
  return (await findAgent(tool)?.load())?.keeping;
}

/** False for an agent whose sessions can only be read, and for an unknown one. */
export function canBeKept(tool: string): boolean {
  return AGENTS.some(({ name, cannotBeKept }) => name === tool && !cannotBeKept);
}

/** The agents that this process runs inside, each with the id of its session if it tells that. */
export function surroundingAgents(): { agent: AgentProfile; id?: string }[] {
  return AGENTS.flatMap((agent) => {
    const id = agent.sessionVariables?.map(env).find(Boolean);
    return id || (agent.presenceVariable && env(agent.presenceVariable)) ? [{ agent, id }] : [];
  });
}

/** The ids of the sessions that this process runs inside. */
export function surroundingIds(): string[] {
  return surroundingAgents().flatMap(({ id }) => id ?? []);
}

/** How long the agent keeps an idle session in this home. */
export function retentionOf({ tool, home }: Pick<Session, "tool" | "home">): Retention {
  return findAgent(tool)?.retention?.(home) ?? { days: Infinity, deliberate: false };
}

/** A `retentionOf` for one pass over many sessions, which reads each home's settings once. */
export function retentionReader(): typeof retentionOf {
  const known = new Map<string, Retention>();
  return (account) => {
    const key = `${account.tool} ${account.home}`;
    if (!known.has(key)) known.set(key, retentionOf(account));
    return known.get(key)!;
  };
}
