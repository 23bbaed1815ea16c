import { statOf } from "../../core/files.ts";
import { asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { HookCommand, HookDialect } from "../hook_event.ts";
import { activeHome } from "../shared/homes.ts";
import { COPILOT_HOMES, EVENTS, SESSIONS } from "./home.ts";
import { SHELL_TOOLS, shellReport } from "./shell.ts";
import { typedText } from "./typed_text.ts";

const HOOK_EVENTS = ["sessionStart", "userPromptSubmitted", "postToolUse", "sessionEnd"];

export const hooks: HookDialect = {
  /** Payloads do not name their event, but each has a field of its own. */
  decode(payload) {
    const session = asText(payload.sessionId);
    if (!session || payload.agentId) return undefined;
    const home = activeHome(COPILOT_HOMES);
    const sessions = `${home}/${SESSIONS}`;
    const dir = portable(asText(payload.cwd) ?? "");
    const context = { session, home, dir, transcript: `${sessions}/${session}/${EVENTS}` };
    if (payload.toolResult) {
      // A subagent's call bears its own id and not its parent's. The parent's transcript has the command.
      if (!statOf(`${sessions}/${session}`) && statOf(sessions)) return undefined;
      const command = decodeCommand(payload, dir);
      return command && { ...context, kind: "command", ...command };
    }
    if (typeof payload.prompt === "string") {
      const prompt = typedText(payload.prompt);
      return prompt ? { ...context, kind: "prompt", prompt } : undefined;
    }
    if (typeof payload.reason === "string") return { ...context, kind: "end", reason: payload.reason || "exit" };
    if (typeof payload.source === "string") return { ...context, kind: "start", fresh: payload.source !== "resume" };
  },
  inject: (text) => JSON.stringify({ additionalContext: text }),
  settingsFile: (home) => `${home}/hooks/xmarks.json`,
  settings: (bash) => ({
    version: 1,
    hooks: Object.fromEntries(HOOK_EVENTS.map((event) => [event, [{ type: "command", bash, timeoutSec: 10 }]])),
  }),
};

function decodeCommand({ toolName, toolArgs, toolResult }: JsonObject, cwd: string): HookCommand | undefined {
  // Older releases pass the arguments as JSON text.
  const input = parseObject(asText(toolArgs) ?? "") ?? asObject(toolArgs);
  const { resultType, textResultForLlm } = asObject(toolResult);
  const command = asText(input.command);
  if (!SHELL_TOOLS.has(toolName) || !command || resultType === "denied" || resultType === "rejected") return undefined;
  const { exitCode, background, shell, isSlow } = shellReport(asText(textResultForLlm) ?? "");
  // Only the transcript will tell whether the agent waited for a slow command.
  const job = background && !isSlow ? { taskId: shell } : undefined;
  const notPosix = toolName === "powershell";
  return {
    command,
    description: asText(input.description),
    cwd,
    exitCode,
    by: "agent",
    notPosix,
    job,
    hookName: "postToolUse",
  };
}
