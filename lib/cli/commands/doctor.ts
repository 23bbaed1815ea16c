import { namesIn, statOf } from "../../core/files.ts";
import { archiveDir, auditDir, indexFile, jobsFile, sessionsFile, withTilde } from "../../core/paths.ts";
import type { Problem } from "../../core/problem.ts";
import { plural } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { takeWarnings } from "../../core/warnings.ts";
import { homesInUse, skippedLines } from "../../index/query/sessions.ts";
import { archiveProblems } from "../../marks/kept/folder.ts";
import { type Account, presentAccounts } from "../../setup/accounts.ts";
import { checkFailures, checkHooks, checkShell, checkUserFiles, type Finding } from "../../setup/checks.ts";
import { hasHooks } from "../../setup/planners.ts";
import { historyProblems } from "../../shell_history/checks.ts";
import { query } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { cleanLine } from "../view/clean.ts";
import { formatSize } from "../view/size.ts";
import { green, print, red, yellow } from "../view/terminal.ts";

export const command: Command = {
  about: "Check the installation: agents, hooks, shell, settings and stored data. Each problem comes with its fix. " +
    "Exits 1 if something is broken.",
  flags: [],
  async run() {
    const { used, skipped } = await query({ depth: "everything" }, (index) => ({
      used: homesInUse(index),
      skipped: skippedLines(index),
    }));
    const unreadable = takeWarnings().filter((warning) => warning.startsWith("cannot "));
    const findings = [
      ...presentAccounts().map((account) => checkAccount(account, used)),
      checkShell(),
      checkFailures(),
      { state: `${plural(skipped, "torn or over-long line")} skipped in transcripts and logs`, problems: [] },
      { state: sizesOnDisk(), problems: [] },
    ];
    const noIndex = { what: "there is no index, so commands are slow", fix: `make ${indexFile()} writable` };
    const problems: Problem[] = [
      ...findings.flatMap(({ problems }) => problems),
      ...unreadable.map((what) => ({ what, fix: "mend its permissions, or remove it" })),
      ...statOf(indexFile()) ? [] : [noIndex],
      ...checkUserFiles(),
      ...historyProblems(),
      ...await archiveProblems(),
    ];
    takeWarnings();

    const states = findings.map(({ state }) => `${cleanLine(state)}\n`).join("");
    print(`xmarks ${VERSION} on Deno ${Deno.version.deno}\n${states}\n`);
    for (const { what, fix, minor } of problems) {
      print(`${minor ? yellow("note") : red("problem")}: ${cleanLine(what)}\n  fix: ${cleanLine(fix)}\n`);
    }
    if (problems.some(({ minor }) => !minor)) return 1;
    print(`${green("Nothing is broken.")}\n`);
  },
};

function checkAccount(account: Account, used: ReturnType<typeof homesInUse>): Finding {
  const { agent: { label }, home } = account;
  const sessions = used.filter((each) => each.home === home).reduce((sum, each) => sum + each.sessions, 0);
  const { state, problems } = hasHooks(account)
    ? checkHooks(account.agent, home)
    : { state: "no hooks needed", problems: [] };
  return { state: `${label}, ${withTilde(home)}: ${plural(sessions, "session")}; ${state}`, problems };
}

function sizeOf(path: string): number {
  const info = statOf(path);
  return info?.isDirectory ? namesIn(path).reduce((sum, name) => sum + sizeOf(`${path}/${name}`), 0) : info?.size ?? 0;
}

function sizesOnDisk(): string {
  const places = {
    index: indexFile(),
    rows: sessionsFile(),
    jobs: jobsFile(),
    archive: archiveDir(),
    "audit logs": auditDir(),
  };
  const sizes = Object.entries(places).map(([name, path]) => `${name} ${formatSize(sizeOf(path))}`);
  return `On disk: ${sizes.join(", ")}`;
}
