import { claude } from "../lib/agents/claude/mod.ts";
import { SERVER_NAME } from "../lib/agents/mcp_client.ts";
import { VERSION } from "../lib/core/version.ts";
import { skills } from "../lib/setup/skills.ts";

const ABOUT = {
  name: "xmarks",
  description: "The memory of your coding agents: find and resume any session, and hand its decisions to the next",
};
const AUTHOR = { name: "xmarks" };

/** The folders that hold nothing but generated files. */
export const PLUGIN_FOLDERS: string[] = [".claude-plugin", "plugin"];

/**
 * The plugin's files by their path in the repository, from the hooks, server and skills that `xmarks setup` installs.
 * The plugin is the whole repository, since it builds the programs from source.
 */
export function pluginFiles(): Record<string, string> {
  const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
  const parts = { hooks: "./plugin/hooks.json", skills: "./plugin/skills", mcpServers: "./plugin/mcp.json" };
  const server = { command: "bash", args: ["${CLAUDE_PLUGIN_ROOT}/shell/plugin_mcp.sh", "${CLAUDE_PLUGIN_DATA}"] };
  return {
    ".claude-plugin/plugin.json": json({ ...ABOUT, version: VERSION, author: AUTHOR, ...parts }),
    ".claude-plugin/marketplace.json": json({ ...ABOUT, owner: AUTHOR, plugins: [{ ...ABOUT, source: "./" }] }),
    "plugin/mcp.json": json({ mcpServers: { [SERVER_NAME]: server } }),
    "plugin/hooks.json": json(claude.hooks!.settings('bash "${CLAUDE_PLUGIN_ROOT}/shell/plugin.sh"')),
    ...Object.fromEntries(skills("xmarks").map(({ name, text }) => [`plugin/skills/${name}/SKILL.md`, text])),
  };
}
