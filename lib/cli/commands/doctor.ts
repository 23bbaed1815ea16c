import { loadAgents } from "../../agents/registry.ts";
import { archiveProblems } from "../../archive/checks.ts";
import { splitOffEarlierCopies } from "../../archive/set_aside.ts";
import { isSymlink, namesIn, statOf } from "../../core/files.ts";
import { archiveDir, auditDir, indexFile, jobsFile, sessionsFile, withTilde, wordsFile } from "../../core/paths.ts";
import type { Problem } from "../../core/problem.ts";
import type { Session } from "../../core/session.ts";
import { oneLine, plural } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { logsDir } from "../../handoff/names.ts";
import { hasRelayHooks } from "../../handoff/upgrade.ts";
import { agentHistoryProblems } from "../../legacy/agent_history.ts";
import { type Account, presentAccounts } from "../../setup/accounts.ts";
import {
  checkFailures,
  checkHooks,
  checkServer,
  checkShell,
  checkUserFiles,
  type Finding,
} from "../../setup/checks.ts";
import { hasHooks } from "../../setup/planners.ts";
import { historyProblems } from "../../shell_history/checks.ts";
import type { Store } from "../../store/store.ts";
import { Upkeep } from "../../store/upkeep.ts";
import { syncProblems } from "../../sync/hosts.ts";
import type { Command } from "../command.ts";
import { cleanLine } from "../view/clean.ts";
import { formatSize } from "../view/size.ts";
import { green, print, red, say, terminalWidth, yellow } from "../view/terminal.ts";
import { wrapWords } from "../view/width.ts";

const UPDATE = "leave the file as it is, and update xmarks: the agent may have changed its format";
const RELAY_HOOKS: Problem = {
  what: "git's global core.hooksPath still has the hooks of xmarks 1.0, which hide those of Git LFS",
  fix: "run xmarks setup",
};

export const command: Command = {
  about: "Check the installation: agents, hooks, shell, settings and stored data. Each problem comes with its fix. " +
    "Exits 1 if something is broken.",
  flags: [],
  async run(_args, store) {
    const damage = await store.part(Upkeep).indexDamage();
    if (damage) await store.part(Upkeep).rebuildIndex();
    await splitOffEarlierCopies(store);
    const [{ skippedLines: skipped, problems: unreadable }, used] = [await store.health(), await store.homes()];
    const findings = [
      ...(await presentAccounts(store.settings)).map((account, _, all) => checkAccount(account, all, used)),
      checkShell(),
      checkFailures(),
      { state: `${plural(skipped, "torn or over-long line")} skipped in transcripts and logs`, problems: [] },
      { state: sizesOnDisk(store), problems: [] },
    ];
    const noIndex = { what: "there is no index, so commands are slow", fix: `make ${indexFile()} writable` };
    const problems: Problem[] = [
      ...findings.flatMap(({ problems }) => problems),
      ...damage
        ? [{
          what: `the index was damaged (${oneLine(damage)})`,
          fix: "none is needed: it has been rebuilt",
          minor: true,
        }]
        : [],
      ...unreadable.map((what) => ({ what, fix: /permission/i.test(what) ? "make it readable for you" : UPDATE })),
      ...(await store.unreadableSessions()).map(unknownFormat),
      ...statOf(indexFile()) ? [] : [noIndex],
      ...checkUserFiles(store.settings),
      ...agentHistoryProblems(await loadAgents()),
      ...await historyProblems(store),
      ...hasRelayHooks() ? [RELAY_HOOKS] : [],
      ...await archiveProblems(),
      ...syncProblems(),
    ];
    store.takeWarnings();

    const states = findings.map(({ state }) => `${cleanLine(state)}\n`).join("");
    say(`xmarks ${VERSION} on Deno ${Deno.version.deno}\n${states}`);
    for (const { what, fix, minor } of problems) {
      const text = `${minor ? "note" : "problem"}: ${cleanLine(what)}\n  fix: ${cleanLine(fix)}\n`;
      print(wrapWords(text, terminalWidth()).replace(/^\w+/, (word) => minor ? yellow(word) : red(word)));
    }
    if (problems.some(({ minor }) => !minor)) return 1;
    print(`${green("Nothing is broken.")}\n`);
  },
};

function unknownFormat({ transcript, id, kept }: Session): Problem {
  const file = transcript ? withTilde(transcript) : `the kept copy of ${id}`;
  return {
    what: `${file} has content, but no conversation that xmarks can read${
      transcript && kept ? "; a copy is kept" : ""
    }`,
    fix: UPDATE,
  };
}

function checkAccount(account: Account, all: Account[], used: Awaited<ReturnType<Store["homes"]>>): Finding {
  const { agent: { label }, home } = account;
  const sessions = used.filter((each) => each.home === home).reduce((sum, each) => sum + each.sessions, 0);
  const { state, problems } = hasHooks(account)
    ? checkHooks(account.agent, home)
    : { state: "no hooks needed", problems: [] };
  const server = checkServer(account, all);
  return {
    state: `${label}, ${withTilde(home)}: ${plural(sessions, "session")}; ${state}; ${server.state}`,
    problems: [...problems, ...server.problems],
  };
}

/** Importing `@std/fs/walk` for this would add 10 ms to every command. */
function sizeOf(path: string): number {
  const info = statOf(path);
  if (!info?.isDirectory) return info?.size ?? 0;
  return namesIn(path).reduce((sum, name) => sum + (isSymlink(`${path}/${name}`) ? 0 : sizeOf(`${path}/${name}`)), 0);
}

function sizesOnDisk(store: Store): string {
  const places = {
    index: indexFile(),
    "word index": wordsFile(),
    rows: sessionsFile(),
    jobs: jobsFile(),
    archive: archiveDir(),
    "audit logs": auditDir(),
    "handoff logs": logsDir(),
  };
  const sizes = Object.entries(places).map(([name, path]) => `${name} ${formatSize(sizeOf(path))}`);
  const others = store.part(Upkeep).otherIndexes();
  if (others.length > 0) {
    const bytes = others.reduce((sum, { bytes }) => sum + bytes, 0);
    sizes.push(`indexes of ${plural(others.length, "other host")} ${formatSize(bytes)}`);
  }
  return `On disk: ${sizes.join(", ")}`;
}
