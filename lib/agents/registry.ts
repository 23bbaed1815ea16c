import { UserError } from "../core/errors.ts";
import { env } from "../core/paths.ts";
import type { Session } from "../core/session.ts";
import type { Agent, Retention } from "./agent.ts";
import { antigravity } from "./antigravity/mod.ts";
import { claude } from "./claude/mod.ts";
import { cline } from "./cline/mod.ts";
import { codex } from "./codex/mod.ts";
import { copilot } from "./copilot/mod.ts";
import { crush } from "./crush/mod.ts";
import { cursor } from "./cursor/mod.ts";
import { droid } from "./droid/mod.ts";
import { gemini } from "./gemini/mod.ts";
import { kimi } from "./kimi/mod.ts";
import { opencode } from "./opencode/mod.ts";
import { pi } from "./pi/mod.ts";
import { qwen } from "./qwen/mod.ts";

export const AGENTS: Agent[] = [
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

export function findAgent(name: string): Agent | undefined {
  return AGENTS.find((agent) => agent.name === name);
}

export function requireAgent(name: string): Agent {
  const agent = findAgent(name);
  if (agent) return agent;
  throw new UserError(`"${name}" is not a known agent; use one of ${AGENTS.map((known) => known.name).join(", ")}`, 2);
}

/** The agents that this process runs inside, each with the id of its session if it tells that. */
export function surroundingAgents(): { agent: Agent; id?: string }[] {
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
  return findAgent(tool)?.keeping?.retention?.(home) ?? { days: Infinity, deliberate: false };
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
