import { asInteger, asText } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { HookDialect } from "../hook_event.ts";
import { activeHome } from "../shared/homes.ts";
import { extension } from "./extension.ts";
import { PI_HOMES } from "./home.ts";

/** The payloads are those of our own extension. */
export const hooks: HookDialect = {
  decode({ event, id, file, cwd, scripted, fresh, prompt, reason, tool, call, command, code }) {
    const [session, dir] = [asText(id), portable(asText(cwd) ?? "")];
    if (!session) return undefined;
    const transcript = portable(asText(file) ?? "");
    const context = { session, home: activeHome(PI_HOMES), dir, transcript, headless: scripted === true };
    if (event === "start") return { ...context, kind: "start", fresh: fresh === true };
    if (event === "end") return { ...context, kind: "end", reason: asText(reason) ?? "quit" };
    if (typeof prompt === "string") return { ...context, kind: "prompt", prompt };
    if (typeof command !== "string") return undefined;
    const run = { call: asText(call), command, cwd: dir, exitCode: asInteger(code), notPosix: tool !== "bash" };
    return { ...context, kind: "command", ...run, by: "agent", hookName: "tool_result" };
  },
  inject: (text) => text,
  settingsFile: (home) => `${home}/extensions/xmarks.js`,
  scripts: (home, { program }) => ({ [hooks.settingsFile(home)]: extension(program) }),
};
