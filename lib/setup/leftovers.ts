import { existsSync } from "@std/fs/exists";
import { unlessForbidden } from "../core/errors.ts";
import { namesIn } from "../core/files.ts";
import {
  auditDir,
  cacheDir,
  configFile,
  dataDir,
  dirname,
  env,
  isWithin,
  jobsFile,
  sessionsFile,
  withTilde,
  workingDirIfAny,
} from "../core/paths.ts";
import { quoteWithHome } from "../core/quote.ts";
import { repositoriesAround } from "../core/repository.ts";
import { LogFolders } from "../handoff/folders.ts";
import { askGit } from "../handoff/git.ts";
import { isOnEverywhere, ON_KEY } from "../handoff/git_settings.ts";
import { dirsWithLogs } from "../handoff/names.ts";
import { historyStateDir } from "../shell_history/shell_note.ts";
import type { Store } from "../store/store.ts";
import { allAccounts } from "./accounts.ts";
import { keepsLargerHistory } from "./history_size.ts";
import { hookFiles } from "./hooks.ts";
import { binDir, rcFiles } from "./rc_file.ts";

/** All that uninstalling leaves behind, each with the way to remove it. */
export async function leftovers(store: Store): Promise<string[]> {
  const removal = (what: string, paths: string[]): string | false => {
    const present = [...new Set(paths)].filter((path) => existsSync(path));
    return present.length > 0 && `${what}: rm -r ${present.map((path) => quoteWithHome(path)).join(" ")}`;
  };
  const repositories = repositoriesAround([workingDirIfAny() ?? "/", ...await store.dirs(), ...dirsWithLogs()]);
  const turnedOn = repositories.filter(({ root }) => askGit(root, "config", "--local", ON_KEY) === "true");
  // Their folders may hold the user's own files too.
  const inWorktrees = repositories.flatMap((repository) =>
    unlessForbidden(() => new LogFolders(repository).strays())?.map(({ path }) => path) ?? []
  );
  const accounts = await allAccounts(store.settings);
  const edited = [
    ...accounts.flatMap(({ agent, home }) =>
      [hookFiles(agent.hooks, home), agent.mcp?.lists(home).map(({ path }) => path) ?? []].flat()
    ),
    ...rcFiles().map(({ path }) => path),
  ];
  const rows = [sessionsFile(), jobsFile()].filter((path) => !isWithin(path, dataDir()));
  const wasFlushed = namesIn(historyStateDir()).some((name) => name.endsWith(".json"));
  const prefix = dirname(binDir());
  const removesPrograms = Boolean(env("XMARKS_REMOVES_PROGRAMS"));
  const first = removesPrograms ? "they do nothing now. To remove them, install xmarks again, then " : "";
  return [
    isOnEverywhere() && `the git hooks for handoff logs in every repository: ${first}xmarks log init --global --remove`,
    ...turnedOn.map(({ mainRoot }) =>
      `the git hooks and settings of ${withTilde(mainRoot)}: ${first}xmarks log init --remove, run there`
    ),
    removal("your stars, notes, kept sessions and handoff logs", [dataDir(), ...rows]),
    removal("handoff logs inside repositories", inWorktrees),
    removal("the audit logs", [auditDir()]),
    removal("the index", [cacheDir()]),
    removal("your settings", [configFile()]),
    removal("the files as they were before setup", edited.map((path) => `${path}.bak`)),
    wasFlushed && "agents' commands in your shell history: they are its oldest entries, and you can delete them there",
    ...rcFiles().filter(keepsLargerHistory).map(({ path }) =>
      `the larger history size, which your history now needs: edit the lines marked "raised by xmarks setup" in ${
        withTilde(path)
      }`
    ),
    ...accounts.filter(({ agent, home }) => agent.hasPlugin?.(home))
      .map(({ agent, home }) => `the ${agent.label} plugin in ${withTilde(home)}: /plugin uninstall xmarks@xmarks`),
    !removesPrograms &&
    `the programs: make uninstall, or install.sh --uninstall ${quoteWithHome(prefix)}`,
  ].filter((line) => line !== false);
}
