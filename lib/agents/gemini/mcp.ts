import type { McpClient } from "../mcp_client.ts";

export const mcp: McpClient = {
  format: "jsonc",
  lists: (home) => [{ path: `${home}/settings.json`, at: ["mcpServers"] }],
  entry: (command, args) => ({ command, args }),
  hidesHome: true,
  clientName: /^gemini-cli/,
};
