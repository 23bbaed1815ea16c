import type { McpClient } from "../mcp_client.ts";

export const mcp: McpClient = {
  format: "jsonc",
  lists: (home) => [{ path: `${home}/mcp-config.json`, at: ["mcpServers"] }],
  entry: (command, args) => ({ type: "local", command, args, tools: ["*"] }),
  hidesHome: true,
  clientName: /^(?:github-)?copilot-/,
};
