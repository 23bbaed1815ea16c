// A release that starts to spend on another account must not do so behind the user's back.
import type { Agent } from "../agents/agent.ts";
import { appendLine, readText } from "../core/files.ts";
import { dataDir } from "../core/paths.ts";

/** Lists the agents whose cost setup has stated. */
function consentFile(): string {
  return `${dataDir()}/summarized-agents`;
}

export function awaitsConsent({ name, asking }: Agent): boolean {
  return asking?.cost !== undefined && !readText(consentFile())?.split(/\s+/).includes(name);
}

export function noteConsent({ name }: Agent): void {
  appendLine(consentFile(), name);
}
