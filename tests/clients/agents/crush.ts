import type { Sandbox } from "../../support/sandbox.ts";
import type { Terminal } from "../../support/terminal.ts";
import { type Client, PROJECT } from "../client.ts";
import { useClients } from "../harness.ts";
import { MockModel } from "../mock_model.ts";
import { chatCompletions } from "../other_agents.ts";

export function useCrush(box: Sandbox, dir: string) {
  useClients(box);
  const model = new MockModel(box, [chatCompletions]);
  const models = [{ id: "m", name: "Mock", context_window: 200_000, default_max_tokens: 1000 }];
  const providers = { mock: { type: "openai-compat", base_url: `${model.url}/v1`, api_key: "dummy", models } };
  const options = { disable_provider_auto_update: true, disable_metrics: true };
  box.write(".config/crush/crush.json", JSON.stringify({ providers, options }));
  box.mkdir(".local/share/crush");
  // Without this file, it first offers to write one.
  box.write(`${dir}/AGENTS.md`, "# Shop\n");
  return model;
}

/** This release has no `--session`, so a user picks the session from its list. The newest is first. */
export async function pickSession(terminal: Terminal) {
  await terminal.shows("ctrl+c quit");
  await terminal.press("C-s");
  await terminal.shows("ctrl+r rename");
  await terminal.press("Enter");
}

export const bash = (command: string, more = {}) => ({ tool: "bash", input: { command, description: "d", ...more } });

export const client: Client = {
  agent: "crush",
  use: useCrush,
  ask: (prompt) => ["crush", "run", "--quiet", prompt],
  resume: () => ["--yolo"],
  screen: { open: pickSession, typeAt: /mended|Answer to/ },
  shell: bash,
  edit: (file_path) => [
    { tool: "view", input: { file_path } },
    { tool: "edit", input: { file_path, old_string: "two", new_string: "three" } },
  ],
  mcp: (tool, input) => ({ tool: `mcp_xmarks_${tool}`, input }),
  title: "Mock title",
  sessionFiles: [`${PROJECT}/.crush`, ".local/share/crush"],
};
