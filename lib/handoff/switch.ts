// Turns handoff logs on and off. Each function returns what the user should know about it.
import { appendLine, readText, removePath, statOf, writeAtomic } from "../files.ts";
import { absolute, isAbsolute, isWithin, realPath, withTilde } from "../paths.ts";
import { type Repository, worktreesOf } from "../repository.ts";
import { askGit, runGit, tipOf, trackedIn, worktreeAround } from "./git.ts";
import { addHooks, asideOf, HOOKS, removeHooks } from "./hook_files.ts";
import { relayFolder, removeRelays, writeRelays } from "./relay_hooks.ts";
import { ON_KEY, settingsIn, SINCE_KEY } from "./settings.ts";
import { Store } from "./store.ts";

const HOOKS_PATH_KEY = "core.hooksPath";
/** The global hooks path as it was typed, and the one that was in force, before the relays took their place. */
const REPLACED_KEY = "xmarks.replacedHooksPath";
const HIDDEN_KEY = "xmarks.hiddenHooksPath";
/** A directory in which only the user's and the system's config apply. */
const NO_REPOSITORY = "/";
const EVERYWHERE = "every repository";
const FILLED_IN = "are filled in from git whenever the draft is read";

export async function turnOn(repository: Repository): Promise<string[]> {
  const { root, commonDir } = repository;
  const store = new Store(repository);
  await store.change(() => {});
  const remarks = hookFolders(repository).flatMap((folder) =>
    install(folder, isOwn(repository, folder) ? undefined : commonDir)
  );
  if (!isAbsolute(hooksPath(root) ?? "/")) {
    remarks.push(`Each worktree has its own hooks. Run this again in a new one; until then its commits ${FILLED_IN}.`);
  }
  setKeys(root, "--local", tipOf(repository, "HEAD"));
  if (store.files().some((file) => file.name.endsWith(".md") && store.isTracked(file))) {
    remarks.push("Git tracks some logs or drafts there. Agents are not given those; git rm --cached makes them yours.");
  }
  return [`Handoff logs are on. They go to ${withTilde(store.folders[0])}, which git ignores.`, ...remarks];
}

export function turnOff(repository: Repository): string[] {
  const { root, commonDir } = repository;
  // The hooks path may have been set after xmarks was put into git's own folder.
  for (const folder of new Set([...hookFolders(repository), realPath(`${commonDir}/hooks`)])) {
    uninstall(folder, isOwn(repository, folder) ? undefined : commonDir);
  }
  unsetKeys(root, "--local", ON_KEY, SINCE_KEY);
  if (settingsIn(root).isOn) runGit(root, "config", "--local", ON_KEY, "false");
  return ["Handoff logs are off in this repository. The logs stay."];
}

export function turnOnEverywhere(): string[] {
  const path = hooksPath(NO_REPOSITORY);
  const folder = path && isAbsolute(path) && statOf(path)?.isFile !== true ? realPath(path) : undefined;
  const remarks: string[] = [];
  if (folder && path !== "/dev/null" && !trackedIn(folder)("post-commit") && isUsersOwn(HOOKS_PATH_KEY)) {
    remarks.push(...install(folder, EVERYWHERE));
  } else {
    writeRelays(path);
    const typed = globalValue(HOOKS_PATH_KEY);
    if (typed !== relayFolder()) {
      if (typed) runGit(NO_REPOSITORY, "config", "--global", REPLACED_KEY, typed);
      if (path) runGit(NO_REPOSITORY, "config", "--global", HIDDEN_KEY, path);
      runGit(NO_REPOSITORY, "config", "--global", HOOKS_PATH_KEY, relayFolder());
    }
    remarks.push(`${HOOKS_PATH_KEY} is now ${withTilde(relayFolder())}, whose hooks run the ones that ran before.`);
  }
  setKeys(NO_REPOSITORY, "--global");
  return [
    "Handoff logs are on in every repository.",
    ...remarks,
    `Where a repository sets its own ${HOOKS_PATH_KEY}, run xmarks log init there; until then its commits ${FILLED_IN}.`,
  ];
}

export function turnOffEverywhere(): string[] {
  if (globalValue(HOOKS_PATH_KEY) === relayFolder()) {
    const replaced = globalValue(REPLACED_KEY);
    if (replaced) runGit(NO_REPOSITORY, "config", "--global", HOOKS_PATH_KEY, replaced);
    else unsetKeys(NO_REPOSITORY, "--global", HOOKS_PATH_KEY);
  }
  unsetKeys(NO_REPOSITORY, "--global", ON_KEY, SINCE_KEY, REPLACED_KEY, HIDDEN_KEY);
  removeRelays();
  const path = hooksPath(NO_REPOSITORY);
  if (path && isAbsolute(path)) uninstall(realPath(path), EVERYWHERE);
  return ["Handoff logs are off, except where a repository was turned on by itself. The logs stay."];
}

function globalValue(key: string): string | undefined {
  return askGit(NO_REPOSITORY, "config", "--global", key);
}

/** False for a value from the system's config, whose folder is not ours to change. */
function isUsersOwn(key: string): boolean {
  return askGit(NO_REPOSITORY, "config", "--global", "--includes", key) !== undefined &&
    globalValue(key) !== relayFolder();
}

/** The hooks path in `dir`, as it would be without the relays. */
function hooksPath(dir: string): string | undefined {
  const path = askGit(dir, "config", "--path", HOOKS_PATH_KEY);
  return (path === relayFolder() ? askGit(dir, "config", HIDDEN_KEY) : path) || undefined;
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

/** A folder that serves several repositories lists its `user`s, so that only the last to leave removes the hooks. */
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

function setKeys(dir: string, scope: string, head: string = ""): void {
  runGit(dir, "config", scope, ON_KEY, "true");
  if (askGit(dir, "config", scope, SINCE_KEY)) return;
  runGit(dir, "config", scope, SINCE_KEY, `${new Date().toISOString()} ${head}`.trim());
}

function unsetKeys(dir: string, scope: string, ...keys: string[]): void {
  for (const key of keys) {
    if (askGit(dir, "config", scope, key) !== undefined) runGit(dir, "config", scope, "--unset-all", key);
  }
}
