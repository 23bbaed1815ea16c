// Checks that a summary would go to the same server and account as the session did. The call runs in an empty directory
// and without a profile, so anything but the user's settings that chose the route is an obstacle.
import { bytesAt, statOf, toText } from "../../core/files.ts";
import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { dirname, env, realPath, withTilde } from "../../core/paths.ts";
import { ProcessTable } from "../../core/process_table.ts";
import { findRepository } from "../../core/repository.ts";
import type { Session } from "../../core/session.ts";
import { fingerprint } from "../../core/text.ts";
import type { Route } from "../agent.ts";
import { sideObject, sideText } from "../shared/side_files.ts";
import { configAt, userConfig } from "./config.ts";

export { userConfig };

const ROUTING_SETTING = /\b(?:model_providers?|\w*base_url|profile|oss_provider|forced_\w+|\w*auth_\w+)\b/;
const ROUTING_FLAG = /^--(?:oss|local-provider|remote|cloud|ignore-user-config)(?:=|$)/;
const OPENAI_VARIABLES = ["OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_ACCESS_TOKEN"];
const OTHER_VARIABLES = ["CODEX_OSS_BASE_URL", "CODEX_OSS_PORT", "AWS_PROFILE", "AWS_REGION", "AWS_ACCESS_KEY_ID"];
/** How much is read from each end of a transcript. */
const BYTES_READ = 512 * 1024;

export function route({ home, dir, transcript }: Pick<Session, "home" | "dir" | "transcript">, inHook: boolean): Route {
  const config = userConfig(home);
  if (!config) return { fingerprint: 0, obstacle: `${withTilde(home)}/config.toml cannot be read` };
  const name = asText(config.model_provider) ?? "openai";
  const provider = asObject(asObject(config.model_providers)[name]);
  const usesLogIn = name === "openai" || provider.requires_openai_auth === true;
  const variables = [
    ...usesLogIn ? OPENAI_VARIABLES : provider.base_url ? [] : [...OTHER_VARIABLES, "AWS_BEARER_TOKEN_BEDROCK"],
    ...[provider.env_key, ...Object.values(asObject(provider.env_http_headers))].flatMap((key) => asText(key) ?? []),
  ];
  const settings = Object.entries(config).filter(([key]) => key !== "model_providers" && ROUTING_SETTING.test(key));
  // The variables in this file override those of Codex's environment.
  const ownVariables = sideText(`${home}/.env`);
  const given = variables.filter((variable) =>
    !new RegExp(`^(?:export )?${variable.replace(/\W/g, ".")} *=`, "m").test(ownVariables)
  );
  const deciding = [settings, provider, given.map(env), ownVariables, usesLogIn && logIn(home)];

  function obstacle(): string | undefined {
    const file = dir && projectConfigs(dir, home).find(choosesRoute);
    if (file) return `${withTilde(file)} chooses its own server or credentials`;
    const used = recorded(transcript, /"model_provider(?:_id)?":"([^"\\]+)"/g) ?? name;
    if (used !== name) return `the session used the provider "${used}", and Codex's settings choose "${name}"`;
    if (usesLogIn && env("CODEX_API_KEY")) {
      return "CODEX_API_KEY is set, which may not be the key that the session used";
    }
    return inHook ? clientObstacle(home, given) : undefined;
  }
  return { fingerprint: fingerprint(JSON.stringify(deciding)), obstacle: obstacle() };
}

/** The model of the session's last turn. */
export function modelOf(transcript: string | undefined): string | undefined {
  return recorded(transcript, /"type":"turn_context".*?"model":"([^"\\]+)"/g);
}

/**
 * The last value that `pattern` finds near either end of a transcript. A message cannot fake one: its quotes are
 * escaped.
 */
function recorded(transcript: string | undefined, pattern: RegExp): string | undefined {
  const size = transcript && statOf(transcript)?.size;
  if (!size) return undefined;
  using file = Deno.openSync(transcript);
  const starts = size > BYTES_READ ? [0, size - BYTES_READ] : [0];
  return starts.flatMap((start) => [...toText(bytesAt(file, start, BYTES_READ)).matchAll(pattern)]).at(-1)?.[1];
}

/** The fields that identify who is logged in. The tokens are left out, since they are renewed often. */
function logIn(home: string): unknown[] {
  const { auth_mode, OPENAI_API_KEY, tokens } = sideObject(`${home}/auth.json`);
  return [auth_mode, OPENAI_API_KEY, asObject(tokens).account_id];
}

function choosesRoute(path: string): boolean {
  const config: JsonObject | undefined = configAt(path);
  return !config || Object.keys(config).some((key) => ROUTING_SETTING.test(key));
}

/** The project config files that may apply. Codex reads one in each folder from the repository's top down to `dir`. */
function projectConfigs(dir: string, home: string): string[] {
  const repository = findRepository(dir);
  const folders = [dir];
  while (repository && folders[0].length > repository.root.length) folders.unshift(dirname(folders[0]));
  return [...folders, ...repository ? [repository.mainRoot] : []].map((folder) => `${folder}/.codex/config.toml`)
    .filter((path) => realPath(path) !== realPath(`${home}/config.toml`));
}

/** Looks at how the Codex that runs this hook was started. */
function clientObstacle(home: string, variables: string[]): string | undefined {
  const processes = new ProcessTable();
  const client = processes.lineOf(Deno.ppid).find(({ name }) => name.startsWith("codex"));
  if (!client) return undefined;
  // Hooks run in a shell, whose start-up files may set another key.
  const differing = variables.find((name) => (processes.variableOf(client.pid, name) || undefined) !== env(name));
  if (differing) return `the session had another ${differing} than its hooks get`;
  const argv = processes.argumentsOf(client.pid);
  const valuesOf = (flag: RegExp): string[] =>
    argv.flatMap((word, at) => flag.test(word) ? word.replace(flag, "") || argv[at + 1] : []);
  const isRerouted = argv.some((word) => ROUTING_FLAG.test(word)) ||
    valuesOf(/^(?:-c=?|--config(?:=|$))/).some((setting) => ROUTING_SETTING.test(setting)) ||
    valuesOf(/^(?:-p=?|--profile(?:=|$))/).map((name) => `${home}/${name}.config.toml`)
      .some((path) => !statOf(path) || choosesRoute(path));
  return isRerouted ? "the session's command line chose its own server or credentials" : undefined;
}
