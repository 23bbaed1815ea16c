import type { Client } from "../client.ts";
import { useGemini } from "../other_agents.ts";

export const client: Client = {
  agent: "gemini",
  use: useGemini,
  ask: (prompt) => ["gemini", "--yolo", "-p", prompt],
  resume: (prompt) => ["--yolo", "-p", prompt],
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  edit: (file_path) => [
    { tool: "replace", input: { file_path, old_string: "two", new_string: "three", instruction: "count on" } },
  ],
  mcp: (tool, input) => ({ tool: `mcp_xmarks_${tool}`, input }),
  sessionFiles: [".gemini/tmp", ".gemini/projects.json"],
  cannot: ["scripted runs"],
};
