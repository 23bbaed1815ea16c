// Cline runs the scripts in its `hooks` folder that are named after an event. It has events for the start and the end
// of a turn but none for those of a session.
// So to xmarks a session ends after each turn and is resumed at the next.
import { statOf } from "../../core/files.ts";
import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { HookCommand, ScriptHooks } from "../hook_event.ts";
import { activeHome } from "../shared/homes.ts";
import { sideObject } from "../shared/side_files.ts";
import { isOnWindows } from "../shared/tool_texts.ts";
import { CLINE_HOMES, MANIFEST, MESSAGES, sessionFile } from "./home.ts";
import { configFolder } from "./layout.ts";
import { callOf, commandsIn, resultOf, SHELL_TOOL } from "./shell.ts";
import { typedText } from "./typed_text.ts";

/** Despite its name, `SessionShutdown` comes when a turn is cut short, and only then. */
const TURN_EVENTS = ["TaskStart", "TaskComplete", "TaskError", "SessionShutdown"];
const END_REASONS = new Map<unknown, string>([
  ["agent_end", "exit"],
  ["agent_error", "error"],
  ["session_shutdown", "abort"],
]);
const HEADER = "#!/bin/sh\n# Written by xmarks setup. xmarks uninstall removes it.\n";

export const hooks: ScriptHooks = {
  decode(payload) {
    const session = asText(asObject(payload.sessionContext).rootSessionId);
    const home = activeHome(CLINE_HOMES);
    const transcript = session && sessionFile(home, session, MESSAGES);
    // `cline --config` chooses a home without telling the hooks.
    if (!transcript || !statOf(transcript)) return undefined;
    const manifest = sideObject(sessionFile(home, session, MANIFEST));
    // Cline names only the repository's root, and the session may be below that.
    const [root, cwd] = [asArray(payload.workspaceRoots)[0], manifest.cwd].map((path) => portable(asText(path) ?? ""));
    const dir = root && root !== portable(asText(manifest.workspace_root) ?? "") ? root : cwd;
    const context = { session, home, dir, transcript };
    if (payload.hookName === "tool_result") {
      const [first, ...more] = decodeCommands(payload, dir);
      return first && { ...context, kind: "command", ...first, more };
    }
    if (payload.parent_agent_id) return undefined;
    const reason = END_REASONS.get(payload.hookName);
    if (reason) return { ...context, kind: "end", reason };
    if (payload.hookName !== "agent_start") return undefined;
    // Usage is first noted when a turn has ended.
    const prompt = !asObject(manifest.metadata).usage && typedText(asText(manifest.prompt) ?? "");
    return prompt ? { ...context, kind: "prompt", prompt } : { ...context, kind: "start", fresh: false };
  },
  // Cline discards what a hook prints at the start of a turn, so the brief cannot be given then.
  inject: () => "",
  settingsFile: (home) => scriptOf(home, "TaskStart"),
  scripts: (home, { command }) => ({
    ...Object.fromEntries(TURN_EVENTS.map((event) => [scriptOf(home, event), `${HEADER}${command}\n`])),
    // Cline waits for this one, after every tool.
    [scriptOf(home, "PostToolUse")]: `${HEADER}payload=$(cat)\ncase $payload in *'"name":"${SHELL_TOOL}"'*)\n` +
      `  printf %s "$payload" | { ${command}; } >/dev/null 2>&1 &\nesac\n`,
  }),
};

/** An event may have a script for each extension. This one leaves the usual names to the user. */
function scriptOf(home: string, event: string): string {
  return `${configFolder(home)}/hooks/${event}.bash`;
}

function decodeCommands({ tool_result, parent_agent_id }: JsonObject, cwd: string): HookCommand[] {
  const { id, name, input, output } = asObject(tool_result);
  if (name !== SHELL_TOOL || !Array.isArray(output)) return [];
  return commandsIn(input).map((command, nth) => {
    const result = resultOf(command, output[nth]);
    return {
      call: callOf(asText(id) ?? "", nth),
      command,
      cwd,
      exitCode: result.exitCode,
      by: parent_agent_id ? "subagent" : "agent",
      notPosix: isOnWindows(cwd),
      job: result.background ? { output: result.output } : undefined,
      hookName: "PostToolUse",
    };
  });
}
