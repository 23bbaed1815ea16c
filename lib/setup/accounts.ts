import type { Agent } from "../agents/agent.ts";
import { loadAgents } from "../agents/registry.ts";
import { distinctFolders, homesInScope, isReadOnly, possibleHomes } from "../agents/shared/homes.ts";
import { readText, writeAtomic } from "../core/files.ts";
import { asText, parseObject } from "../core/json.ts";
import { withLock } from "../core/lock.ts";
import { dataDir } from "../core/paths.ts";
import type { Settings } from "../core/settings.ts";
import { readRows } from "../marks/rows.ts";

export interface Account {
  agent: Agent;
  home: string;
}

/**
 * Setup lists the homes that it changed in this file. Uninstall could not find a home again that only a variable named.
 */
function setUpFile(): string {
  return `${dataDir()}/homes.jsonl`;
}

function setUpLines(): string[] {
  return readText(setUpFile())?.split("\n").filter((line) => line.trim()) ?? [];
}

async function accountsBy(lines: string[], homesOf: (agent: Agent, known: string[]) => string[]): Promise<Account[]> {
  const named = [...readRows().rows.values(), ...lines].map((line) => parseObject(line) ?? {});
  return (await loadAgents()).flatMap((agent) => {
    const known = named.filter(({ tool = "claude" }) => tool === agent.name).flatMap(({ home }) => asText(home) ?? []);
    return distinctFolders(homesOf(agent, [...new Set(known)])).filter((home) => !isReadOnly(agent.homes, home)).map((
      home,
    ) => ({ agent, home }));
  });
}

/** Every account of each agent that is present. */
export function presentAccounts(settings: Settings): Promise<Account[]> {
  return accountsBy([], (agent, known) => homesInScope(agent, settings, known));
}

/** The present accounts, and those that setup may have changed but that today's variables and settings leave out. */
export function allAccounts(settings: Settings): Promise<Account[]> {
  return accountsBy(
    setUpLines(),
    (agent, known) => [...homesInScope(agent, settings, known), ...possibleHomes(agent.homes), ...known],
  );
}

export async function rememberAccounts(accounts: Account[]): Promise<void> {
  const lines = accounts.map(({ agent, home }) => JSON.stringify({ tool: agent.name, home }));
  await withLock(setUpFile(), () => {
    writeAtomic(setUpFile(), [...new Set([...setUpLines(), ...lines])].map((line) => `${line}\n`).join(""));
  });
}
