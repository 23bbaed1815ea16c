import type { Client } from "../client.ts";
import { upgradeOpencode, useOpencode } from "../other_agents.ts";

const shell = (command: string) => ({ tool: "shell", input: { command } });

export const client: Client = {
  agent: "opencode",
  use(box) {
    upgradeOpencode(box);
    return useOpencode(box);
  },
  ask: (prompt) => ["opencode", "run", "--standalone", "--auto", prompt],
  resume: () => ["--standalone", "--auto"],
  screen: { typeAt: /(mended|Answer to)[^]*ctrl\+p/ },
  shell,
  edit: (path) => [{ tool: "edit", input: { path, oldString: "two", newString: "three" } }],
  mcp: (tool, input) => ({
    tool: "execute",
    input: { code: `return await tools.xmarks.${tool}(${JSON.stringify(input)})` },
  }),
  // It asks the model before its servers have started.
  beforeMcp: [shell("sleep 3")],
  title: "Mock title",
  sessionFiles: [".local/share/opencode"],
};
