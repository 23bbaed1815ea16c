// Who is asking: the agent, its account, and the session that waits for the answer.
import type { Agent } from "../agents/agent.ts";
import { findAgent, surroundingAgents } from "../agents/registry.ts";
import { activeHome } from "../agents/shared/homes.ts";
import { env, realPath, workingDirIfAny } from "../core/paths.ts";
import type { Sighting } from "../store/open_sessions.ts";
import type { Store } from "../store/store.ts";

export interface Caller {
  /** A person in a shell of their own, who may see everything. */
  isPerson?: boolean;
  /** Absent where it is not sure. */
  account?: { tool: string; home: string };
  sessionId?: string;
  dir?: string;
}

/** What an MCP server knows of its client. */
export interface Client {
  agent: Agent;
  /** The home that its registration names. */
  home?: string;
  /** The session that the request names. */
  sessionId?: string;
  dir?: string;
}

/**
 * A server outlives `/clear` and `/resume`, so the session in its variables is the last resort. The request itself, or
 * the sign that the client's process leaves of its open session, is current.
 */
export async function callerOfServer(store: Store, client: Client): Promise<Caller> {
  const { agent } = client;
  const named = client.sessionId ? await store.session({ tool: agent.name, id: client.sessionId }) : undefined;
  // A settings file that was copied from another account still names that one.
  const isRegistered = client.home && !agent.homes.variables?.some(({ name }) => env(name)) &&
    (!named || realPath(named.home) === realPath(client.home));
  const account = { tool: agent.name, home: isRegistered ? client.home! : activeHome(agent.homes) };
  if (client.sessionId) return { account, sessionId: client.sessionId, dir: named?.dir ?? client.dir };
  const open = openAround(store, [account]).find(({ tool, home }) =>
    tool === account.tool && realPath(home) === realPath(account.home)
  );
  return { account, sessionId: open?.id ?? agent.sessionVariables?.map(env).find(Boolean), dir: client.dir };
}

/** Where one agent started another, the variables of both are set, and only the processes tell which is the inner. */
export function callerOfCommand(store: Store): Caller {
  const [dir, around] = [workingDirIfAny(), surroundingAgents()];
  const open = openAround(store);
  if (around.length === 0 && open.length === 0) return { isPerson: true, dir };
  const unseen = around.filter(({ agent }) => !open.some(({ tool }) => tool === agent.name));
  // An agent that leaves no sign may be inside those that do, or outside.
  if (unseen.length > 0 && (around.length > 1 || open.length > 0)) return { dir };
  const tool = open[0]?.tool ?? around[0].agent.name;
  const told = around.find(({ agent }) => agent.name === tool);
  const home = told ? activeHome(findAgent(tool)!.homes) : open[0].home;
  return { account: { tool, home }, sessionId: told?.id ?? open[0]?.id, dir };
}

/** The open sessions of the processes that started this one, the nearest first. */
function openAround(store: Store, accounts: Pick<Sighting, "tool" | "home">[] = []): Sighting[] {
  const sightings = store.open.sightings(accounts);
  if (sightings.length === 0) return [];
  return store.open.processes.lineOf(Deno.ppid).flatMap(({ pid }) =>
    sightings.filter((each) => each.pid === pid).sort((a, b) => Number(a.state === "idle") - Number(b.state === "idle"))
  );
}
