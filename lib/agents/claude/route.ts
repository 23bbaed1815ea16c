// Checks that a summary would go to the same server and account as the session did. The call runs in an empty
// directory, with only the user's settings and our variables, so anything else that chose the route is an obstacle.
import { asObject, type JsonObject, parseObject } from "../../core/json.ts";
import { absolute, env, realPath, withTilde } from "../../core/paths.ts";
import { startOf } from "../../core/processes.ts";
import { findRepository } from "../../core/repository.ts";
import type { Session } from "../../core/session.ts";
import { fingerprint } from "../../core/text.ts";
import type { Route } from "../agent.ts";
import { sideObject, sideText } from "../shared/side_files.ts";

const ROUTING_VARIABLE =
  /^(?:ANTHROPIC_(?!.*MODEL|BETAS)|CLAUDE_CODE_(?:USE_(?:BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC)|OAUTH_|CLIENT_(?:CERT|KEY)|API_KEY_FILE))/;
const CLOUD_VARIABLE =
  /^(?:AWS_(?:PROFILE|ACCESS_KEY_ID|BEARER_TOKEN|REGION)|GOOGLE_APPLICATION_CREDENTIALS|CLOUD_ML_REGION|HTTPS?_PROXY)/i;
const ROUTING_SETTINGS = [
  "apiKeyHelper",
  "awsAuthRefresh",
  "awsCredentialExport",
  "gcpAuthRefresh",
  "forceLoginMethod",
  "forceLoginOrgUUID",
];

export function route({ home, dir }: Pick<Session, "home" | "dir">, inHook: boolean): Route {
  // Claude Code sets the variables of its settings for the hooks, and again for our call.
  const variables = { ...Deno.env.toObject(), ...asObject(sideObject(`${home}/settings.json`).env) };
  const usesCloud = Object.keys(variables).some((name) => ROUTING_VARIABLE.test(name) && name.includes("_USE_"));
  const deciding = Object.entries(variables)
    .filter(([name, value]) =>
      value && (ROUTING_VARIABLE.test(name) || (usesCloud && /^(?!HTTP)/i.test(name) && CLOUD_VARIABLE.test(name)))
    );
  const file = dir && projectSettings(dir, home).find((path) => choosesRoute(sideObject(path)));
  return {
    fingerprint: fingerprint(JSON.stringify(deciding.sort())),
    obstacle: file ? `${withTilde(file)} chooses its own server or credentials` : inHook ? clientObstacle() : undefined,
  };
}

function choosesRoute(settings: JsonObject): boolean {
  return ROUTING_SETTINGS.some((key) => settings[key]) ||
    Object.keys(asObject(settings.env)).some((name) => ROUTING_VARIABLE.test(name) || CLOUD_VARIABLE.test(name));
}

/** Releases differ in whether they read these from the directory, its repository or the main worktree. */
function projectSettings(dir: string, home: string): string[] {
  const repository = findRepository(dir);
  return [...new Set([dir, ...repository ? [repository.root, repository.mainRoot] : []])]
    .flatMap((root) => [`${root}/.claude/settings.json`, `${root}/.claude/settings.local.json`])
    .filter((path) => realPath(path) !== realPath(`${home}/settings.json`));
}

function clientObstacle(): string | undefined {
  const { argv, variables } = startOf(Number(env("CLAUDE_PID")));
  // Claude Code hides this variable from its hooks.
  if (variables.some((name) => name.startsWith("CLAUDE_CODE_OAUTH_TOKEN") && !env(name))) {
    return "the session logged in with CLAUDE_CODE_OAUTH_TOKEN, which hooks do not get";
  }
  const line = argv.join(" ");
  const sources = /--setting-sources[= ](\S*)/.exec(line)?.[1];
  const given = /--settings[= ](\{.*\}|\S+)/s.exec(line)?.[1];
  // Editors and terminals pass settings too, mostly for hooks. Settings that we cannot read might name another key.
  const settings = given &&
    parseObject(given.startsWith("{") ? given : sideText(absolute(given, env("CLAUDE_PROJECT_DIR") ?? "/")));
  if (given && (!settings || choosesRoute(settings))) {
    return "the session's --settings choose their own server or credentials";
  }
  if (sources !== undefined && !sources.includes("user")) {
    return "the session's --setting-sources leave out the user's settings";
  }
}
