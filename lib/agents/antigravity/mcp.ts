import { dirname } from "../../core/paths.ts";
import type { McpClient } from "../mcp_client.ts";

export const mcp: McpClient = {
  format: "json",
  lists: (home) => [{ path: `${dirname(home)}/config/mcp_config.json`, at: ["mcpServers"] }],
  entry: (command, args) => ({ command, args }),
  clientName: /^antigravity/i,
};
