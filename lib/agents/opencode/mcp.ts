import { statOf } from "../../core/files.ts";
import { xdgConfigHome } from "../../core/paths.ts";
import type { McpClient, ServerList } from "../mcp_client.ts";
import { sideText } from "../shared/side_files.ts";

export const mcp: McpClient = {
  format: "jsonc",
  lists,
  entry: (program, args) => ({ type: "local", command: [program, ...args] }),
  clientName: /^opencode$/,
  sessionKeys: ["ai.opencode/sessionID"],
};

/** Both versions find servers in `mcp`. Version 2 writes its own into `mcp.servers`, and ours then goes beside them. */
function lists(): ServerList[] {
  const paths = ["opencode.json", "opencode.jsonc"].map((name) => `${xdgConfigHome()}/opencode/${name}`);
  const used = paths.findLast(statOf) ?? paths[0];
  const isNested = /"mcp"\s*:[^]*"servers"\s*:\s*\{/.test(sideText(used));
  return paths.flatMap((path) => [
    { path, at: ["mcp"], isSpare: path !== used || isNested },
    { path, at: ["mcp", "servers"], isSpare: path !== used || !isNested },
  ]);
}
