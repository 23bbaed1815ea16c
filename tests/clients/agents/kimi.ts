import { ROOT, type Sandbox } from "../../support/sandbox.ts";
import type { Client } from "../client.ts";
import { useClients } from "../harness.ts";
import { MockModel } from "../mock_model.ts";
import { chatCompletions } from "../other_agents.ts";

export function useKimi(box: Sandbox) {
  useClients(box);
  const model = new MockModel(box, [chatCompletions]);
  Object.assign(box.env, {
    KIMI_DISABLE_TELEMETRY: "1",
    KIMI_CODE_NO_AUTO_UPDATE: "1",
    KIMI_CODE_TRUST_WORKSPACE: "1",
    // Compiling the client takes as long as a turn, so the tests share the result.
    KIMI_CODE_CACHE_DIR: `${ROOT}/build/test/kimi-cache`,
  });
  box.write(
    ".kimi-code/config.toml",
    [
      'default_model = "m"',
      `[providers.mock]\ntype = "openai"\nbase_url = "${model.url}/v1"\napi_key = "dummy"`,
      '[models.m]\nprovider = "mock"\nmodel = "kimi-mock"\nmax_context_size = 200000\n',
    ].join("\n\n"),
  );
  return model;
}

export const client: Client = {
  agent: "kimi",
  use: useKimi,
  ask: (prompt) => ["kimi", "-p", prompt],
  resume: (prompt) => ["-p", prompt],
  shell: (command) => ({ tool: "Bash", input: { command } }),
  edit: (path) => [
    { tool: "Read", input: { path } },
    { tool: "Edit", input: { path, old_string: "two", new_string: "three" } },
  ],
  mcp: (tool, input) => ({ tool: `mcp__xmarks__${tool}`, input }),
  sessionFiles: [".kimi-code/sessions", ".kimi-code/session_index.jsonl", ".kimi-code/projects.json"],
};
