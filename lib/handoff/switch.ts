// Turns handoff logs on and off. Each function returns what the user should know about it.
import { appendLine, readText, removePath, statOf, writeAtomic } from "../core/files.ts";
import { absolute, isAbsolute, isWithin, realPath, withTilde } from "../core/paths.ts";
import { type Repository, worktreesOf } from "../core/repository.ts";
import { IN_REPO_FOLDER, LogFolders } from "./folders.ts";
import { askGit, runGit, tipOf, worktreeAround } from "./git.ts";
import {
  HOOKS_PATH_KEY,
  IN_REPO_KEY,
  logSettingsIn,
  NO_REPOSITORY,
  ON_KEY,
  SINCE_KEY,
  unsetKeys,
} from "./git_settings.ts";
import { addHooks, asideOf, HOOKS, removeHooks } from "./hook_files.ts";
import { hasRelayHooks, removeRelayHooks } from "./upgrade.ts";

const EVERYWHERE = "every repository";
const FILLED_IN = "are filled in from git whenever the draft is read";

export async function turnOn(repository: Repository, inRepo: boolean): Promise<string[]> {
  const { root, commonDir } = repository;
  if (hasRelayHooks()) removeRelayHooks();
  const folders = new LogFolders(repository, inRepo || logSettingsIn(root).inRepo);
  await folders.change(() => {});
  const remarks = hookFolders(repository).flatMap((folder) =>
    install(folder, isOwn(repository, folder) ? undefined : commonDir)
  );
  if (!isAbsolute(hooksPath(root) ?? "/")) {
    remarks.push(`Each worktree has its own hooks. Run this again in a new one; until then its commits ${FILLED_IN}.`);
  }
  setKeys(root, "--local", inRepo, tipOf(repository, "HEAD"));
  if (folders.files().some((file) => file.name.endsWith(".md") && folders.isTracked(file))) {
    remarks.push(
      `Git tracks some logs or drafts in ${IN_REPO_FOLDER}. Agents are not given those; git rm --cached makes them yours.`,
    );
  }
  return [`Handoff logs are on. They go to ${withTilde(folders.home)}.`, ...remarks];
}

export function turnOff(repository: Repository): string[] {
  const { root, commonDir } = repository;
  // The hooks path may have been set after xmarks was put into git's own folder.
  for (const folder of new Set([...hookFolders(repository), realPath(`${commonDir}/hooks`)])) {
    uninstall(folder, isOwn(repository, folder) ? undefined : commonDir);
  }
  unsetKeys(root, "--local", ON_KEY, SINCE_KEY, IN_REPO_KEY);
  if (logSettingsIn(root).isOn) runGit(root, "config", "--local", ON_KEY, "false");
  return ["Handoff logs are off in this repository. The logs stay."];
}

/**
 * Turns logs on globally. Hooks are added only if the user has set a global hooks path, because setting one would hide
 * every repository's own hooks.
 */
export function turnOnEverywhere(inRepo: boolean): string[] {
  removeRelayHooks();
  const path = askGit(NO_REPOSITORY, "config", "--global", "--includes", "--path", HOOKS_PATH_KEY);
  const folder = path && isAbsolute(path) && (statOf(path)?.isDirectory ?? true) ? realPath(path) : undefined;
  setKeys(NO_REPOSITORY, "--global", inRepo);
  return [
    "Handoff logs are on in every repository.",
    ...folder ? install(folder, EVERYWHERE) : [`Commits ${FILLED_IN}.`],
  ];
}

export function turnOffEverywhere(): string[] {
  removeRelayHooks();
  unsetKeys(NO_REPOSITORY, "--global", ON_KEY, SINCE_KEY, IN_REPO_KEY);
  const path = hooksPath(NO_REPOSITORY);
  if (path && isAbsolute(path)) uninstall(realPath(path), EVERYWHERE);
  return ["Handoff logs are off, except where a repository was turned on by itself. The logs stay."];
}

function hooksPath(dir: string): string | undefined {
  return askGit(dir, "config", "--path", HOOKS_PATH_KEY) || undefined;
}

function hookFolders(repository: Repository): string[] {
  const path = hooksPath(repository.root) ?? `${repository.commonDir}/hooks`;
  const folders = worktreesOf(repository).filter(statOf).map((root) => realPath(absolute(path, root)));
  // A hooks path such as /dev/null turns all hooks off.
  return [...new Set(folders)].filter((folder) => statOf(folder)?.isDirectory ?? true);
}

function isOwn(repository: Repository, folder: string): boolean {
  return [repository.commonDir, ...worktreesOf(repository)].some((root) => isWithin(folder, root));
}

/**
 * Adds the hooks. For a shared folder, `user` names the repository, so that the hooks stay until the last one leaves.
 */
function install(folder: string, user: string | undefined): string[] {
  const { tracked, replacedEarlier } = addHooks(folder, user !== undefined);
  if (user) setLines(usersFile(folder), [user], true);
  hideFromGit(folder, true);
  return [
    replacedEarlier && `The line of bohe-session-log in ${withTilde(folder)}/post-commit was replaced.`,
    replacedEarlier && user !== undefined &&
    `While ${HOOKS_PATH_KEY} names that folder, git skips each repository's own hooks. If only that tool needed it, ` +
      "unset it and run this again.",
    tracked.includes("post-commit") &&
    `Git tracks ${withTilde(folder)}/post-commit, so it was left alone. Commits ${FILLED_IN}.`,
  ].flatMap((remark) => remark || []);
}

function uninstall(folder: string, user: string | undefined): void {
  if (user) setLines(usersFile(folder), [user], false);
  if (!statOf(usersFile(folder)) && removeHooks(folder)) hideFromGit(folder, false);
}

function usersFile(folder: string): string {
  return `${folder}/xmarks-log-users`;
}

/** Keeps what we add to a hooks folder inside a worktree out of `git add -A`. */
function hideFromGit(folder: string, isHidden: boolean): void {
  const owner = worktreeAround(folder);
  if (!owner) return;
  const paths = [...HOOKS.map((hook) => `${folder}/${hook}`), asideOf(folder), usersFile(folder)];
  const rules = paths.map((path) => path.slice(owner.root.length).replace(/[\\*?[]/g, "\\$&"));
  setLines(`${owner.commonDir}/info/exclude`, rules, isHidden);
}

/** Adds lines to a file or removes them. A file that ends up empty is removed. */
function setLines(path: string, lines: string[], arePresent: boolean): void {
  const before = readText(path)?.split("\n") ?? [];
  if (arePresent) return lines.filter((line) => !before.includes(line)).forEach((line) => appendLine(path, line));
  const after = before.filter((line) => !lines.includes(line));
  if (after.length === before.length) return;
  if (after.some(Boolean)) writeAtomic(path, after.join("\n"), "keep");
  else removePath(path);
}

function setKeys(dir: string, scope: string, inRepo: boolean, head: string = ""): void {
  runGit(dir, "config", scope, ON_KEY, "true");
  if (inRepo) runGit(dir, "config", scope, IN_REPO_KEY, "true");
  if (askGit(dir, "config", scope, SINCE_KEY)) return;
  runGit(dir, "config", scope, SINCE_KEY, `${new Date().toISOString()} ${head}`.trim());
}
