// Undoes what 1.0 did by default: its global hooks path hid the hooks of Git LFS, and its logs lay in the worktree.
import { unlessForbidden } from "../core/errors.ts";
import { namesIn, readText, removePath } from "../core/files.ts";
import { dataDir } from "../core/paths.ts";
import { repositoriesAround } from "../core/repository.ts";
import { filesIn, LogFolders } from "./folders.ts";
import { runGit } from "./git.ts";
import { globalValue, HOOKS_PATH_KEY, logSettingsIn, NO_REPOSITORY, unsetKeys } from "./git_settings.ts";

const REPLACED_KEY = "xmarks.replacedHooksPath";
const HIDDEN_KEY = "xmarks.hiddenHooksPath";
const RELAY_HEADER = "#!/bin/sh\n# Written by xmarks log init --global.";

function relayFolder(): string {
  return `${dataDir()}/git-hooks`;
}

/** The hooks that 1.0 wrote. Other tools may have installed theirs in the same folder, and those must stay. */
function relays(): string[] {
  return filesIn(relayFolder()).map(({ path }) => path).filter((path) => readText(path)?.startsWith(RELAY_HEADER));
}

export function hasRelayHooks(): boolean {
  return relays().length > 0;
}

/** Gives git's global `core.hooksPath` its earlier value, and deletes the hooks that it pointed to. */
export function removeRelayHooks(): void {
  if (globalValue(HOOKS_PATH_KEY) === relayFolder()) {
    const replaced = globalValue(REPLACED_KEY);
    if (replaced) runGit(NO_REPOSITORY, "config", "--global", HOOKS_PATH_KEY, replaced);
    else unsetKeys(NO_REPOSITORY, "--global", HOOKS_PATH_KEY);
  }
  unsetKeys(NO_REPOSITORY, "--global", REPLACED_KEY, HIDDEN_KEY);
  relays().forEach(removePath);
  if (namesIn(relayFolder()).length === 0) removePath(relayFolder());
}

/** Moves the drafts and logs of the repositories around `dirs` to where they belong, if handoff logs are on there. */
export async function gatherLogs(dirs: string[]): Promise<void> {
  for (const repository of repositoriesAround(dirs)) {
    if (unlessForbidden(() => new LogFolders(repository).files().length) === 0) continue;
    const { isOn, inRepo } = logSettingsIn(repository.root);
    if (isOn) await new LogFolders(repository, inRepo).gather();
  }
}
