import { parse } from "@std/jsonc/parse";
import { asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { dirname, portable } from "../../core/paths.ts";
import { isRunning } from "../../core/processes.ts";
import { additionalContext, type HookCommand, type HookDialect, isFresh, nestedHooks } from "../hook_event.ts";
import { sideObject, sideText } from "../shared/side_files.ts";
import { isOnWindows } from "../shared/tool_texts.ts";
import { settingsFolder } from "./home.ts";
import { parsePath } from "./layout.ts";
import { registered } from "./open.ts";
import { cwdOf, resultIn, SHELL_TOOLS } from "./shell.ts";
import { typedText } from "./typed_text.ts";

/**
 * Older releases take the timeout for milliseconds, and newer ones do so from 1000 on. No hook is `async`, because
 * Qwen Code kills those when it exits.
 */
const OPTIONS = { name: "xmarks", timeout: 10_000 };
const MATCHER = `^(${SHELL_TOOLS.join("|")})$`;

export const hooks: HookDialect = {
  decode(payload) {
    const session = asText(payload.session_id);
    const transcript = portable(asText(payload.transcript_path) ?? "");
    const file = parsePath(transcript);
    if (!session || !file || file.parent) return undefined;
    const context = { session, home: file.home, transcript, dir: portable(asText(payload.cwd) ?? "") };
    switch (payload.hook_event_name) {
      case "SessionStart":
        return { ...context, kind: "start", fresh: isFresh(payload) };
      case "UserPromptSubmit": {
        const prompt = typedText(payload.submitted_prompt, [asText(payload.prompt) ?? ""]);
        const isTyped = prompt && !payload.agent_id && !prompt.startsWith("<task-notification>");
        return isTyped ? { ...context, kind: "prompt", prompt } : undefined;
      }
      case "PostToolUse":
      case "PostToolUseFailure": {
        const command = decodeCommand(payload, context.dir);
        return command && { ...context, kind: "command", ...command };
      }
      case "Stop":
        // A one-shot run never reports its end. Releases without `prompt_id` may leave no sign of any open session.
        return payload.prompt_id && !staysOpen(session, file.home, transcript)
          ? { ...context, kind: "end", reason: "exit" }
          : undefined;
      case "SessionEnd":
        return { ...context, kind: "end", reason: asText(payload.reason) ?? "exit" };
    }
  },
  inject: additionalContext,
  settingsFile,
  settings: (command) => ({
    hooks: nestedHooks(command, [
      { event: "SessionStart", options: OPTIONS },
      { event: "UserPromptSubmit", options: OPTIONS },
      { event: "PermissionRequest", options: OPTIONS },
      { event: "PostToolUse", matcher: MATCHER, options: OPTIONS },
      { event: "PostToolUseFailure", matcher: MATCHER, options: OPTIONS },
      { event: "Stop", options: OPTIONS },
      { event: "SessionEnd", options: OPTIONS },
    ]),
  }),
  allowsComments: true,
  disabledBy(home) {
    try {
      return asObject(parse(sideText(settingsFile(home)))).disableAllHooks === true ? "disableAllHooks" : undefined;
    } catch {
      // Setup reports a file that it cannot read.
      return undefined;
    }
  },
};

function settingsFile(home: string): string {
  return `${settingsFolder(home)}/settings.json`;
}

function staysOpen(id: string, home: string, transcript: string): boolean {
  const pid = asInteger(sideObject(`${dirname(transcript)}/${id}.runtime.json`).pid);
  return (pid !== undefined && isRunning(pid)) || registered(home).some(({ sessionId }) => sessionId === id);
}

function decodeCommand(payload: JsonObject, dir: string): HookCommand | undefined {
  const input = asObject(payload.tool_input);
  const command = asText(input.command);
  if (!SHELL_TOOLS.includes(String(payload.tool_name)) || !command) return undefined;
  const result = resultIn(asText(payload.error ?? asObject(payload.tool_response).llmContent) ?? "");
  if (!result && payload.error && !payload.is_interrupt) return undefined;
  return {
    call: asText(payload.tool_call_id),
    command,
    description: asText(input.description),
    cwd: cwdOf(input, dir) ?? dir,
    exitCode: result?.exitCode,
    by: payload.agent_id ? "subagent" : "agent",
    notPosix: isOnWindows(dir),
    job: result?.background ? { taskId: result.task, output: result.output } : undefined,
    hookName: String(payload.hook_event_name),
  };
}
