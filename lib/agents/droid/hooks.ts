import { statOf } from "../../core/files.ts";
import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import { additionalContext, type HookCommand, type HookDialect, isFresh, nestedHooks } from "../hook_event.ts";
import { activeHome } from "../shared/homes.ts";
import { sideObject } from "../shared/side_files.ts";
import { isOnWindows } from "../shared/tool_texts.ts";
import { dirIn, employerOf, headerOf, isScripted, settingsFileOf } from "./layout.ts";
import { profile } from "./profile.ts";
import { SHELL_TOOL, shellReport } from "./shell.ts";
import { typedIn } from "./typed_text.ts";

const OPTIONS = { timeout: 10 };

export const hooks: HookDialect = {
  decode(payload) {
    const session = asText(payload.session_id);
    const transcript = portable(asText(payload.transcript_path) ?? "");
    if (!session || !transcript) return undefined;
    const [home, header] = [activeHome(profile.homes), headerOf(transcript)];
    const cwd = portable(asText(payload.cwd) ?? "");
    const context = { session, home, transcript, dir: dirIn(header) ?? cwd };
    const employer = employerOf(header, transcript, home);
    if (payload.hook_event_name === "PostToolUse") {
      const command = decodeCommand(payload, cwd);
      const forEmployer = employer ? { session: employer, transcript: undefined, by: "subagent" as const } : {};
      return command && { ...context, kind: "command", ...command, ...forEmployer };
    }
    // A subagent runs all the hooks, as a session of its own.
    if (employer) return undefined;
    switch (payload.hook_event_name) {
      case "SessionStart":
        return { ...context, kind: "start", fresh: isFresh(payload) };
      case "UserPromptSubmit": {
        const typed = typedIn(asText(payload.prompt) ?? "", true);
        return typed && { ...context, kind: "prompt", prompt: typed.gist ?? typed.text };
      }
      case "SessionEnd": {
        const headless = isScripted(sideObject(settingsFileOf(transcript)));
        return { ...context, headless, kind: "end", reason: asText(payload.reason) ?? "exit" };
      }
    }
  },
  inject: additionalContext,
  settingsFile: (home) => `${home}/settings.json`,
  overridingFile,
  allowsComments: true,
  settings: (command) => ({
    hooks: nestedHooks(command, [
      { event: "SessionStart", options: OPTIONS },
      { event: "UserPromptSubmit", options: OPTIONS },
      { event: "PostToolUse", matcher: SHELL_TOOL, options: OPTIONS },
      { event: "Notification", options: OPTIONS },
      { event: "SessionEnd", options: OPTIONS },
    ]),
  }),
  disabledBy(home) {
    const usual = asObject(sideObject(`${home}/settings.json`).hooks);
    return ({ ...usual, ...sideObject(overridingFile(home)) }).hooksDisabled === true ? "hooksDisabled" : undefined;
  },
};

/** Droid reads the file of earlier releases only while there is no other. */
function overridingFile(home: string): string {
  const [current, earlier] = [`${home}/hooks.json`, `${home}/hooks/hooks.json`];
  return !statOf(current) && statOf(earlier) ? earlier : current;
}

/** Droid runs this hook only for a call that gave no error. */
function decodeCommand({ tool_name, tool_input, tool_response }: JsonObject, cwd: string): HookCommand | undefined {
  const input = asObject(tool_input);
  const command = asText(input.command);
  if (tool_name !== SHELL_TOOL || !command) return undefined;
  const { exitCode, pid, output } = shellReport(asText(tool_response) ?? "", false);
  return {
    command,
    description: asText(input.summary),
    cwd,
    exitCode,
    by: "agent",
    notPosix: isOnWindows(cwd) || undefined,
    job: pid ? { taskId: pid, output } : undefined,
    hookName: "PostToolUse",
  };
}
