import type { CommandStatus } from "./events.ts";
import { findAgent } from "./registry.ts";

const openByHome = new Map<string, Set<string>>();

/** Whether the session is open in its agent right now. Each home is looked at once. */
export function isLive({ id, tool, home }: { id: string; tool: string; home: string }): boolean {
  const agent = findAgent(tool);
  if (agent?.isOpen) return agent.isOpen({ id, home });
  if (!openByHome.has(home)) {
    try {
      openByHome.set(home, new Set(agent?.liveSessions?.(home)));
    } catch {
      openByHome.set(home, new Set());
    }
  }
  return openByHome.get(home)!.has(id);
}

/** A command without a recorded end is running only while its session is open. */
export function statusNow(recorded: CommandStatus, session: Parameters<typeof isLive>[0]): CommandStatus {
  return recorded === "running" && !isLive(session) ? "unknown" : recorded;
}
