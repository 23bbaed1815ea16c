import { asObject, asText } from "../../core/json.ts";
import { env, portable } from "../../core/paths.ts";
import { additionalContext, type HookDialect, isFresh, nestedHooks } from "../hook_event.ts";
import { structuredOutput } from "./call_output.ts";
import { STATE_HOOKS } from "./open.ts";
import { isOnlyPatch } from "./patches.ts";
import { isPosixShell, isShellTool, shellCallOf } from "./shell_calls.ts";
import { typedIn } from "./typed_text.ts";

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
        return { ...context, kind: "start", fresh: isFresh(payload) };
      case "UserPromptSubmit": {
        const { gist, text, comments } = typedIn(asText(payload.prompt) ?? "");
        const prompt = gist || text || comments;
        return prompt && !payload.agent_id ? { ...context, kind: "prompt", prompt } : undefined;
      }
      case "PostToolUse": {
        const tool = asText(payload.tool_name) ?? "";
        const run = tool === "Bash" || isShellTool(tool) ? shellCallOf(asObject(payload.tool_input)) : undefined;
        if (!run || isOnlyPatch(run.command)) return undefined;
        // Most releases give only what the command printed, which may itself be JSON.
        const response = asText(payload.tool_response) ?? "";
        return {
          ...context,
          kind: "command",
          call: asText(payload.tool_use_id),
          command: run.command,
          cwd: context.dir,
          exitCode: response.startsWith("{") ? undefined : structuredOutput(response)?.exitCode,
          by: payload.agent_id ? "subagent" : "agent",
          notPosix: !isPosixShell(run.shell ?? loginPowerShell(), context.dir),
          hookName: "PostToolUse",
        };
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
      // Codex runs this one in the foreground even if it is marked async, and for at most 3 s.
      { event: "SessionEnd", options: { timeout: 3 } },
      ...STATE_HOOKS,
    ]),
  }),
  advice: 'Codex runs new hooks only after you trust them: start `codex` and accept them at "Hooks need review".',
};

/** The payload does not name the shell. Codex uses the login shell if that is PowerShell, but never fish. */
function loginPowerShell(): string | undefined {
  return env("SHELL")?.endsWith("/pwsh") ? "pwsh" : undefined;
}
