import type { Client } from "../client.ts";
import { useCopilot } from "../other_agents.ts";

export const client: Client = {
  agent: "copilot",
  use: useCopilot,
  ask: (prompt) => ["copilot", "--allow-all", "-p", prompt],
  resume: (prompt) => ["-p", prompt],
  shell: (command) => ({ tool: "bash", input: { command, description: "run" } }),
  edit: (path) => [{ tool: "edit", input: { path, old_str: "two", new_str: "three" } }],
  mcp: (tool, input) => ({ tool: `xmarks-${tool}`, input }),
  sessionFiles: [".copilot/session-state", ".copilot/session-store.db"],
};
