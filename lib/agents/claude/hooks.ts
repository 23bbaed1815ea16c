import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { env, portable, realPath } from "../../core/paths.ts";
import { additionalContext, type HookCommand, isFresh, type JsonHooks, nestedHooks } from "../hook_event.ts";
import { activeHome } from "../shared/homes.ts";
import { CLAUDE_HOMES } from "./home.ts";
import { hooksDisabledBy } from "./settings.ts";
import { ending, exitCodeIn, resultText } from "./shell_result.ts";
import { SHELL_TOOLS } from "./tools.ts";
import { classifyContent } from "./user_text.ts";

export const hooks: JsonHooks = {
  decode(payload) {
    const session = asText(payload.session_id);
    const cwd = portable(asText(payload.cwd) ?? "");
    const transcript = portable(asText(payload.transcript_path) ?? "") || undefined;
    const home = transcript ? homeOf(transcript) : activeHome(CLAUDE_HOMES);
    // Cursor and other editors run the hooks in Claude Code's settings too, for sessions that are their own.
    if (!session || !home || "cursor_version" in payload || "conversation_id" in payload) return undefined;
    const context = {
      session,
      transcript,
      home,
      // The payload's `cwd` changes when the agent runs `cd`, so the project's directory is preferred.
      dir: portable(env("CLAUDE_PROJECT_DIR") ?? cwd),
      headless: env("CLAUDE_CODE_ENTRYPOINT")?.startsWith("sdk"),
    };
    switch (payload.hook_event_name) {
      case "SessionStart":
        return { ...context, kind: "start", fresh: isFresh(payload) };
      case "UserPromptSubmit": {
        const said = classifyContent(payload.prompt, false);
        return said.kind === "prompt" ? { ...context, kind: "prompt", prompt: said.gist ?? said.text } : undefined;
      }
      case "PostToolUse":
      case "PostToolUseFailure": {
        const command = decodeCommand(payload, cwd);
        return command && { ...context, kind: "command", ...command };
      }
      case "SessionEnd":
        return { ...context, kind: "end", reason: asText(payload.reason) ?? "exit" };
    }
  },
  disabledBy: hooksDisabledBy,
  inject: additionalContext,
  settingsFile: (home) => `${home}/settings.json`,
  settings: (command) => ({
    hooks: nestedHooks(command, [
      { event: "SessionStart", options: { timeout: 10 } },
      { event: "UserPromptSubmit", options: { async: true } },
      { event: "PostToolUse", matcher: SHELL_TOOLS.join("|"), options: { async: true } },
      { event: "PostToolUseFailure", matcher: SHELL_TOOLS.join("|"), options: { async: true } },
      { event: "SessionEnd", options: { async: true } },
    ]),
  }),
};

/** The home that a transcript is in, or undefined if the path does not look like one of Claude Code's. */
function homeOf(transcript: string): string | undefined {
  const [, home, project] = /^(.*)\/projects\/([^/]+)\/[^/]+\.jsonl$/s.exec(transcript) ?? [];
  return home && (/^(?:[A-Za-z]-)?-/.test(project) || realPath(home) === realPath(activeHome(CLAUDE_HOMES)))
    ? home
    : undefined;
}

function decodeCommand(payload: JsonObject, cwd: string): HookCommand | undefined {
  const input = asObject(payload.tool_input);
  const response = asObject(payload.tool_response);
  const command = asText(input.command);
  const tool = asText(payload.tool_name) ?? "";
  if (!SHELL_TOOLS.includes(tool) || !command) return undefined;
  const failed = payload.hook_event_name === "PostToolUseFailure";
  const taskId = asText(response.backgroundTaskId ?? response.taskId);
  const isJob = !failed && (taskId !== undefined || input.run_in_background === true || tool === "Monitor");
  const exitCode = failed
    ? exitCodeIn(asText(payload.error) ?? "")
    : ending(response, resultText(payload.tool_response)).exitCode;
  return {
    call: asText(payload.tool_use_id),
    command,
    description: asText(input.description),
    cwd,
    exitCode: isJob ? undefined : exitCode,
    notPosix: tool === "PowerShell" || undefined,
    by: payload.agent_id ? "subagent" : "agent",
    job: isJob ? { taskId, output: asText(response.backgroundOutputPath) } : undefined,
    hookName: String(payload.hook_event_name),
  };
}
