import type { Sandbox } from "../../support/sandbox.ts";
import type { Client } from "../client.ts";
import { useClients } from "../harness.ts";
import { MockModel } from "../mock_model.ts";
import { chatCompletions } from "../other_agents.ts";

/** With a model of the user's own, `droid exec` needs no account. */
export function useDroid(box: Sandbox) {
  useClients(box);
  const model = new MockModel(box, [chatCompletions]);
  const provider = "generic-chat-completion-api";
  const settings = {
    customModels: [{
      model: "m",
      id: "custom:m-0",
      displayName: "m",
      baseUrl: `${model.url}/v1`,
      apiKey: "dummy",
      provider,
    }],
    sessionDefaultSettings: { model: "custom:m-0" },
    cloudSessionSync: false,
    blockOnMcpLoad: true,
  };
  box.write(".factory/settings.json", JSON.stringify(settings));
  return model;
}

export const execute = (command: string, more: object = {}) => ({
  tool: "Execute",
  input: { command, summary: "Run it", riskLevel: "low", riskLevelReason: "It is a test.", ...more },
});

export const client: Client = {
  agent: "droid",
  use: useDroid,
  ask: (prompt) => ["droid", "exec", "--auto", "high", prompt],
  resume: () => [],
  needsAccount: {
    stopsAt: "Please login with your Factory account",
    fork: (id, prompt, dir) => ["droid", "exec", "--auto", "high", "--fork", id, "--cwd", dir, prompt],
  },
  shell: execute,
  edit: (file_path) => [
    { tool: "Read", input: { file_path } },
    { tool: "Edit", input: { file_path, old_str: "two", new_str: "three" } },
  ],
  beforeMcp: [{ tool: "ToolSearch", input: { query: "select:xmarks___search,xmarks___read" } }],
  mcp: (tool, input) => ({ tool: `xmarks___${tool}`, input }),
  sessionFiles: [".factory/sessions", ".factory/cache"],
};
