import type { Sandbox } from "../../support/sandbox.ts";
import type { Client } from "../client.ts";
import { useClients } from "../harness.ts";
import { MockModel, type Protocol } from "../mock_model.ts";
import { chatCompletions } from "../other_agents.ts";

/** Cline wraps each prompt in markup, and sends its reminders without any. The mock expects the opposite. */
const withPlainPrompts: Protocol = (path, body, play) =>
  chatCompletions(path, body, (turns) => {
    const typed = turns.filter((text) => text === null || !text.startsWith("[SYSTEM]"));
    return play(typed.map((text) => text && text.replace(/^<user_input[^>]*>(<mode_notice>.*\n)?/, "")));
  });

/** A plain one-shot run asks the model again and again until it calls `submit_and_exit`. `--act` ends at a reply. */
export function useCline(box: Sandbox) {
  useClients(box);
  const model = new MockModel(box, [withPlainPrompts]);
  Object.assign(box.env, { CLINE_NO_AUTO_UPDATE: "1", CLINE_DISABLE_CLINE_PASS_NOTICE: "1" });
  const provider = "openai-compatible";
  const settings = { provider, apiKey: "dummy", model: "m", baseUrl: `${model.url}/v1` };
  const providers = { [provider]: { settings, updatedAt: new Date().toISOString(), tokenSource: "manual" } };
  box.write(
    ".cline/data/settings/providers.json",
    JSON.stringify({ version: 1, lastUsedProvider: provider, providers }),
  );
  return model;
}

export const shell = (...commands: string[]) => ({ tool: "run_commands", input: { commands } });

export const client: Client = {
  agent: "cline",
  use(box) {
    // Otherwise the first run leaves a daemon behind, on one port for all homes.
    box.env.CLINE_SESSION_BACKEND_MODE = "local";
    return useCline(box);
  },
  ask: (prompt) => ["cline", "--act", prompt],
  resume: () => [],
  screen: { typeAt: /(mended|Answer to)[^]*Ask anything/ },
  shell,
  edit: (path) => [{ tool: "editor", input: { path, old_text: "two", new_text: "three" } }],
  mcp: (tool, input) => ({ tool: `xmarks__${tool}`, input }),
  sessionFiles: [".cline/data/sessions", ".cline/data/db"],
};
