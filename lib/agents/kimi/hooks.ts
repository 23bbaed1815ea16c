import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { absolute, portable } from "../../core/paths.ts";
import { additionalContext, type HookCommand, type TomlHooks } from "../hook_event.ts";
import { activeHome } from "../shared/homes.ts";
import { findSession, KIMI_HOMES, MAIN_WIRE } from "./home.ts";
import { shellReport } from "./shell.ts";
import { typedText } from "./typed_text.ts";

const SESSION_EVENTS = ["SessionStart", "UserPromptSubmit", "SessionEnd"];
const TOOL_EVENTS = ["PostToolUse", "PostToolUseFailure"];
const TIMEOUT_SECONDS = 10;
/** The id of a command that the user ran with `!`. The transcript has those under no id. */
const USERS_CALL = /^(?:entry-\d+|shell-command)$/;

export const hooks: TomlHooks = {
  decode(payload) {
    const { hook_event_name: event, source, reason, prompt: parts, agent_id: agent = "main" } = payload;
    const session = asText(payload.session_id);
    if (!session) return undefined;
    const context = { session, home: activeHome(KIMI_HOMES), dir: portable(asText(payload.cwd) ?? "") };
    if (TOOL_EVENTS.includes(event as string)) {
      const command = decodeCommand(payload, context.dir);
      return command && { ...context, kind: "command", ...command, by: agent === "main" ? "agent" : "subagent" };
    }
    const folder = findSession(context.home, session);
    const located = { ...context, transcript: folder && `${folder}/${MAIN_WIRE}` };
    if (event === "SessionStart") return { ...located, kind: "start", fresh: source !== "resume" };
    if (event === "SessionEnd") return { ...located, kind: "end", reason: asText(reason) ?? "exit" };
    const prompt = event === "UserPromptSubmit" && agent === "main" && typedText(parts);
    return prompt ? { ...located, kind: "prompt", prompt } : undefined;
  },
  inject: additionalContext,
  settingsFile: (home) => `${home}/config.toml`,
  tables: (command) => [
    ...SESSION_EVENTS.map((event) => ({ event, command, timeout: TIMEOUT_SECONDS })),
    ...TOOL_EVENTS.map((event) => ({ event, matcher: "^Bash$", command, timeout: TIMEOUT_SECONDS })),
  ],
};

/** Kimi reports a job only when it has ended, like any other command. It also reports calls that it refused. */
function decodeCommand(payload: JsonObject, dir: string): Omit<HookCommand, "by"> | undefined {
  const { hook_event_name, tool_name, tool_input, tool_call_id, tool_output, error } = payload;
  const input = asObject(tool_input);
  const [command, call] = [asText(input.command), asText(tool_call_id)];
  if (tool_name !== "Bash" || !command || USERS_CALL.test(call ?? "")) return undefined;
  const { status, exitCode } = shellReport(asText(tool_output ?? asObject(error).message) ?? "", error !== undefined);
  if (status === "refused" || status === "unknown") return undefined;
  const cwd = absolute(portable(asText(input.cwd) ?? "."), dir || "/");
  return { call, command, description: asText(input.description), cwd, exitCode, hookName: hook_event_name as string };
}
