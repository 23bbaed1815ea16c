import type { McpClient } from "../mcp_client.ts";

/** Codex gives a server only a few basic variables, and those that `env_vars` names. */
export const mcp: McpClient = {
  format: "toml",
  lists: (home) => [{ path: `${home}/config.toml`, at: ["mcp_servers"] }],
  entry: (command, args, variables) => ({ command, args, env_vars: variables }),
  hidesHome: true,
  clientName: /^codex-mcp-client$/,
  sessionKeys: ["sessionId", "threadId"],
};
