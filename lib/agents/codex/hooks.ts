import { asObject, asText } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import { additionalContext, type HookDialect, nestedHooks } from "../hook_event.ts";
import { typedText } from "./typed_text.ts";

export const hooks: HookDialect = {
  decode(payload) {
    const session = asText(payload.session_id);
    // A run without a transcript was asked to leave no trace.
    const transcript = portable(asText(payload.transcript_path) ?? "");
    const home = /^(.*)\/(?:archived_)?sessions\//s.exec(transcript)?.[1];
    if (!session || !home) return undefined;
    const context = { session, home, transcript, dir: portable(asText(payload.cwd) ?? "") };
    switch (payload.hook_event_name) {
      case "SessionStart":
        return { ...context, kind: "start", fresh: payload.source === "startup" || payload.source === "clear" };
      case "UserPromptSubmit": {
        const prompt = typedText(asText(payload.prompt) ?? "");
        return prompt && !payload.agent_id ? { ...context, kind: "prompt", prompt } : undefined;
      }
      case "PostToolUse": {
        const command = asText(asObject(payload.tool_input).command);
        if (payload.tool_name !== "Bash" || !command) return undefined;
        const by = payload.agent_id ? "subagent" : "agent";
        const call = asText(payload.tool_use_id);
        return { ...context, kind: "command", call, command, cwd: context.dir, by, hookName: "PostToolUse" };
      }
      case "SessionEnd":
        return { ...context, kind: "end", reason: asText(payload.reason) ?? "exit" };
    }
  },
  inject: additionalContext,
  settingsFile: (home) => `${home}/hooks.json`,
  settings: (command) => ({
    hooks: nestedHooks(command, [
      { event: "SessionStart", options: { timeout: 10 } },
      { event: "UserPromptSubmit", options: { async: true } },
      { event: "PostToolUse", matcher: "Bash", options: { async: true } },
      // Codex runs this one in the foreground whatever it says, for 3 s at most.
      { event: "SessionEnd", options: { timeout: 3 } },
    ]),
  }),
  advice: 'Codex runs new hooks only after you trust them: start `codex` and accept them at "Hooks need review".',
};
