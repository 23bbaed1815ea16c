import type { Agent } from "../agents/agent.ts";
import { distinctFolders, possibleHomes } from "../agents/shared/homes.ts";
import { sideText } from "../agents/shared/side_files.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { readText } from "../core/files.ts";
import { asText, parseObject } from "../core/json.ts";
import { withTilde, xdgConfigHome } from "../core/paths.ts";
import type { Problem } from "../core/problem.ts";

function earlierConfigFile(): string {
  return `${xdgConfigHome()}/agent-history/config.json`;
}

/** A value from agent-history's settings. Throws if the file names the key but cannot be read. */
export function earlierSetting(key: "shell" | "history_path" | "filter"): string | undefined {
  const path = earlierConfigFile();
  let text: string;
  try {
    text = readText(path) ?? "";
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${messageOf(error)}`);
  }
  if (!text.includes(`"${key}"`)) return undefined;
  const values = parseObject(text);
  if (!values) throw new UserError(`${path} is not a JSON object; correct or remove it`);
  if (typeof (values[key] ?? "") !== "string") throw new UserError(`${path}: "${key}" must be a string`);
  return asText(values[key]);
}

/** Each agent whose settings still run agent-history. */
export function agentHistoryProblems(agents: Agent[]): Problem[] {
  const files = agents.flatMap((agent) =>
    distinctFolders(possibleHomes(agent.homes)).flatMap((home) => agent.hooks?.settingsFile(home) ?? [])
  );
  return files.flatMap((file) => {
    const [found, plugin] =
      /"(agent-history@[\w.-]+)"\s*:\s*true|agent-history\\?"? +(?:run|flush)\b/.exec(sideText(file)) ?? [];
    return !found ? [] : {
      what: `agent-history is still installed (${withTilde(file)}); it writes duplicates and secrets to your history`,
      fix: plugin ? `claude plugin uninstall ${plugin}` : "remove its hooks from that file",
    };
  });
}
