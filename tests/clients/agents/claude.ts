import type { Client } from "../client.ts";
import { useClaude } from "../harness.ts";

export const client: Client = {
  agent: "claude",
  use: useClaude,
  ask: (prompt) => ["claude", "-p", prompt, "--allowedTools", "Edit"],
  resume: (prompt) => ["-p", prompt, "--allowedTools", "mcp__xmarks"],
  shell: (command) => ({ tool: "Bash", input: { command } }),
  edit: (file_path) => [
    { tool: "Read", input: { file_path } },
    { tool: "Edit", input: { file_path, old_string: "two", new_string: "three" } },
  ],
  mcp: (tool, input) => ({ tool: `mcp__xmarks__${tool}`, input }),
  sessionFiles: [".claude/projects"],
};
