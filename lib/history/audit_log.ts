import type { Agent } from "../agents/agent.ts";
import type { HookEvent } from "../agents/hook_event.ts";

export function auditCommand(_agent: Agent, _event: HookEvent & { kind: "command" }): Promise<void> {
  return Promise.resolve();
}
