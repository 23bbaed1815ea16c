// Who is asking: the agent, its account, and the session that waits for the answer.
import type { AgentProfile } from "../agents/agent.ts";
import { requireAgent, surroundingAgents } from "../agents/registry.ts";
import { activeHome, usualHome } from "../agents/shared/homes.ts";
import { env, realPath, workingDirIfAny } from "../core/paths.ts";
import type { Sighting } from "../store/open_sessions.ts";
import { OpenSessions } from "../store/open_sessions.ts";
import type { Store } from "../store/store.ts";

export interface Caller {
  /** The caller is a person in their own shell, who may see everything. */
  isPerson?: boolean;
  /** Absent if it cannot be determined. */
  account?: { tool: string; home: string };
  sessionId?: string;
  dir?: string;
}

/** What is known of the agent that asks. */
export interface Client {
  agent: AgentProfile;
  /** The home that was named when the MCP server was registered with the agent. */
  home?: string;
  /** The session that the request names. */
  sessionId?: string;
  dir?: string;
}

/**
 * Identifies an agent that calls. The session comes from the request, or else from the open sessions of the parent
 * processes. Environment variables are the last resort, since an MCP server keeps running after `/clear` and `/resume`.
 */
export async function callerOfAgent(store: Store, client: Client): Promise<Caller> {
  const { agent, agent: { name: tool, homes } } = client;
  const selected = homes.variables?.some(({ name }) => env(name)) ? activeHome(homes) : undefined;
  const likely = selected ?? client.home ?? usualHome(homes);
  const open = client.sessionId
    ? undefined
    : openAround(store, [{ tool, home: likely }]).find((each) =>
      each.tool === tool && realPath(each.home) === realPath(likely)
    );
  const sessionId = client.sessionId ?? open?.id ?? agent.sessionVariables?.map(env).find(Boolean);
  const session = sessionId ? await store.session({ tool, id: sessionId }) : undefined;
  // The agent may not pass its home variable on, and a copied settings file still names the original account.
  const home = selected ?? open?.home ?? session?.home ?? likely;
  return { account: { tool, home }, sessionId, dir: (client.sessionId && session?.dir) || client.dir };
}

/**
 * Identifies who runs this command. If one agent started another, the variables of both are set, and only the process
 * tree shows which is the inner one.
 */
export async function callerOfCommand(store: Store): Promise<Caller> {
  const [dir, around, open] = [workingDirIfAny(), surroundingAgents(), openAround(store)];
  if (around.length === 0 && open.length === 0) return { isPerson: true, dir };
  const unseen = around.filter(({ agent }) => !open.some(({ tool }) => tool === agent.name));
  // An agent whose process we cannot see could be the inner or the outer one, so the account is unknown.
  if (unseen.length > 0 && (around.length > 1 || open.length > 0)) return { dir };
  const agent = open.length > 0 ? requireAgent(open[0].tool) : around[0].agent;
  const sessionId = around.find((each) => each.agent === agent)?.id;
  return { ...await callerOfAgent(store, { agent, home: open[0]?.home, sessionId }), dir };
}

/** The open sessions of the processes that started this one, the nearest first. */
function openAround(store: Store, accounts: Pick<Sighting, "tool" | "home">[] = []): Sighting[] {
  const sightings = store.part(OpenSessions).sightings(accounts);
  if (sightings.length === 0) return [];
  return store.part(OpenSessions).processes.lineOf(Deno.ppid).flatMap(({ pid }) =>
    sightings.filter((each) => each.pid === pid).sort((a, b) => Number(a.state === "idle") - Number(b.state === "idle"))
  );
}
