import type { McpClient } from "../mcp_client.ts";
import { usualHome } from "../shared/homes.ts";
import { CURSOR_HOMES } from "./profile.ts";

/** The editor and the CLI read the same file, wherever the CLI keeps its chats. */
export const mcp: McpClient = {
  format: "jsonc",
  lists: () => [{ path: `${usualHome(CURSOR_HOMES)}/mcp.json`, at: ["mcpServers"] }],
  entry: (command, args) => ({ type: "stdio", command, args }),
  clientName: /^cursor/i,
};
