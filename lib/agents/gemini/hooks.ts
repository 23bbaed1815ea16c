import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import { additionalContext, type HookCommand, type HookDialect, isFresh, nestedHooks } from "../hook_event.ts";
import { isOnWindows } from "../shared/tool_texts.ts";
import { STATE_HOOKS } from "./open.ts";
import { cwdOf, resultOf, SHELL_TOOL } from "./shell.ts";
import { textsOf, typedText } from "./text.ts";

/** `timeout` is in milliseconds here. */
const OPTIONS = { name: "xmarks", timeout: 10_000 };

export const hooks: HookDialect = {
  decode(payload) {
    const session = asText(payload.session_id);
    const transcript = portable(asText(payload.transcript_path) ?? "");
    const home = /^(.*)\/tmp\/[^/]+\/chats\//s.exec(transcript)?.[1];
    if (!session || !home) return undefined;
    const context = { session, home, transcript, dir: portable(asText(payload.cwd) ?? "") };
    switch (payload.hook_event_name) {
      case "SessionStart":
        return { ...context, kind: "start", fresh: isFresh(payload) };
      case "BeforeAgent": {
        const prompt = typedText(textsOf(payload.prompt));
        return prompt ? { ...context, kind: "prompt", prompt } : undefined;
      }
      case "AfterTool": {
        const command = decodeCommand(payload, context.dir);
        return command && { ...context, kind: "command", ...command };
      }
      case "SessionEnd":
        return { ...context, kind: "end", reason: asText(payload.reason) ?? "exit" };
    }
  },
  inject: additionalContext,
  settingsFile: (home) => `${home}/settings.json`,
  settings: (command) => ({
    hooks: nestedHooks(command, [
      { event: "SessionStart", options: OPTIONS },
      { event: "BeforeAgent", options: OPTIONS },
      { event: "AfterTool", matcher: SHELL_TOOL, options: OPTIONS },
      { event: "SessionEnd", options: OPTIONS },
      ...STATE_HOOKS,
    ]),
  }),
  allowsComments: true,
};

function decodeCommand(payload: JsonObject, dir: string): HookCommand | undefined {
  const input = asObject(payload.tool_input);
  const command = asText(input.command);
  if (payload.tool_name !== SHELL_TOOL || !command) return undefined;
  const output = textsOf(asObject(payload.tool_response).llmContent).join("");
  const { status, exitCode, pids } = resultOf(command, output);
  if (status === "refused") return undefined;
  return {
    command,
    description: asText(input.description),
    cwd: cwdOf(input, dir) ?? dir,
    exitCode,
    by: "agent",
    notPosix: isOnWindows(dir),
    job: pids && { taskId: pids[0] },
    hookName: "AfterTool",
  };
}
