import type { Sandbox } from "../../support/sandbox.ts";
import type { Client } from "../client.ts";
import { useClients } from "../harness.ts";
import { MockModel, type Protocol } from "../mock_model.ts";
import { chatCompletions } from "../other_agents.ts";

/** Qwen Code puts its reminders and the prompt into one message. */
const withoutReminders: Protocol = (path, body, play) =>
  chatCompletions(
    path,
    body,
    (turns) =>
      play(
        turns.map((text) => text && text.replace(/<system-reminder>[^]*?<\/system-reminder>/g, "")).filter((text) =>
          text?.trim() !== ""
        ),
      ),
  );

export function useQwen(box: Sandbox) {
  useClients(box);
  const model = new MockModel(box, [withoutReminders]);
  Object.assign(box.env, { OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${model.url}/v1`, OPENAI_MODEL: "mock-model" });
  const settings = {
    security: { auth: { selectedType: "openai" } },
    privacy: { usageStatisticsEnabled: false },
    general: { enableAutoUpdate: false },
    // These would call the model after each turn.
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
    ui: { enableFollowupSuggestions: false },
  };
  box.write(".qwen/settings.json", JSON.stringify(settings));
  return model;
}

export const client: Client = {
  agent: "qwen",
  use: useQwen,
  ask: (prompt) => ["qwen", "--yolo", "-p", prompt],
  resume: (prompt) => ["--yolo", "-p", prompt],
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  edit: (file_path) => [
    { tool: "read_file", input: { file_path } },
    { tool: "edit", input: { file_path, old_string: "two", new_string: "three" } },
  ],
  mcp: (tool, input) => ({ tool: `mcp__xmarks__${tool}`, input }),
  sessionFiles: [".qwen/projects", ".qwen/tmp"],
};
