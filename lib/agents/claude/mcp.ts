import { statOf } from "../../core/files.ts";
import { env, homeDir } from "../../core/paths.ts";
import type { McpClient } from "../mcp_client.ts";
import { activeHome, usualHome } from "../shared/homes.ts";
import { CLAUDE_HOMES } from "./home.ts";

export const mcp: McpClient = {
  format: "json",
  lists: (home) => stateFiles(home).map((path) => ({ path, at: ["mcpServers"], lock: `${path}.lock` })),
  entry: (command, args) => ({ type: "stdio", command, args }),
  clientName: /^claude-code$/,
};

/**
 * The files that list MCP servers. `.claude.json` is inside the home if CLAUDE_CONFIG_DIR is set, and else beside it.
 */
function stateFiles(home: string): string[] {
  const [earliest, inside] = [`${home}/.config.json`, `${home}/.claude.json`];
  if (statOf(earliest)) return [earliest];
  if (home !== usualHome(CLAUDE_HOMES)) return [inside];
  const isNamed = env("CLAUDE_CONFIG_DIR") !== undefined && activeHome(CLAUDE_HOMES) === home;
  return [`${homeDir()}/.claude.json`, ...isNamed || statOf(inside) ? [inside] : []];
}
