import type { Sandbox } from "../../support/sandbox.ts";
import type { Client } from "../client.ts";
import { useClients } from "../harness.ts";
import { MockModel } from "../mock_model.ts";
import { chatCompletions } from "../other_agents.ts";

/** Prepares Pi in one of its homes. Its shell tool is `bash`. */
export function usePi(box: Sandbox, { home = ".pi/agent", settings = {} } = {}) {
  useClients(box);
  const model = new MockModel(box, [chatCompletions]);
  box.env.PI_OFFLINE = "1";
  const mock = { baseUrl: `${model.url}/v1`, api: "openai-completions", apiKey: "dummy", models: [{ id: "m" }] };
  box.write(`${home}/models.json`, JSON.stringify({ providers: { mock } }));
  box.write(`${home}/settings.json`, JSON.stringify({ defaultProvider: "mock", defaultModel: "m", ...settings }));
  return model;
}

export const client: Client = {
  agent: "pi",
  use: (box) => usePi(box),
  ask: (prompt) => ["pi", "-p", prompt],
  resume: (prompt) => ["-p", prompt],
  shell: (command) => ({ tool: "bash", input: { command } }),
  edit: (path) => [{ tool: "edit", input: { path, edits: [{ oldText: "two", newText: "three" }] } }],
  mcp: (tool, input) => ({ tool: `mcp__xmarks__${tool}`, input }),
  sessionFiles: [".pi/agent/sessions"],
};
