import type { Client } from "../client.ts";
import { useOpencode } from "../other_agents.ts";

export const client: Client = {
  agent: "opencode",
  use: useOpencode,
  ask: (prompt) => ["opencode", "run", prompt],
  resume: (prompt) => ["run", prompt],
  shell: (command) => ({ tool: "bash", input: { command, description: "run" } }),
  edit: (filePath) => [{ tool: "edit", input: { filePath, oldString: "two", newString: "three" } }],
  mcp: (tool, input) => ({ tool: `xmarks_${tool}`, input }),
  title: "Mock title",
  sessionFiles: [".local/share/opencode"],
};
