import { failureLogFile, loggedFailures, NO_SUMMARY } from "../core/failure_log.ts";
import { realPath, sessionsFile, withTilde } from "../core/paths.ts";
import type { Problem } from "../core/problem.ts";
import type { Settings } from "../core/settings.ts";
import { plural } from "../core/text.ts";
import { DAY, formatLocal } from "../core/time.ts";
import { lastHookTime } from "../marks/hook_times.ts";
import { readRows } from "../marks/rows.ts";
import type { Account } from "./accounts.ts";
import { plan } from "./change.ts";
import { type HookedAgent, hookPlanners, lastFiring } from "./hooks.ts";
import { hasServer, serverPlanners } from "./mcp_servers.ts";
import { binDir, isOnPath, planSourceLine, usersRcFile } from "./rc_file.ts";

/** One line of the doctor's report, and what is wrong there. */
export interface Finding {
  state: string;
  problems: Problem[];
}

const RUN_SETUP = "run xmarks setup";

export function checkHooks(agent: HookedAgent, home: string): Finding {
  const file = withTilde(agent.hooks.settingsFile(home));
  const { changes, errors } = plan(hookPlanners(agent, home, true));
  if (errors.length > 0) return { state: "hooks unknown", problems: [{ what: errors[0], fix: `then ${RUN_SETUP}` }] };
  const disabledBy = agent.hooks.disabledBy?.(home);
  if (disabledBy) {
    return {
      state: "hooks disabled",
      problems: [{ what: `${file} turns all hooks off`, fix: `remove ${disabledBy}` }],
    };
  }
  if (changes.length > 0 && !agent.hasPlugin?.(home)) {
    const what = `the hooks in ${file} are missing or out of date`;
    return { state: "hooks not registered", problems: [{ what, fix: RUN_SETUP }] };
  }
  const seen = lastFiring(agent, home);
  if (seen) return { state: `hooks registered, last fired ${formatLocal(seen)}`, problems: [] };
  const fix = agent.hooks.advice ?? `start a new ${agent.label} session in a folder that you trust`;
  const hasFired = lastHookTime(home) !== undefined;
  return {
    state: `hooks registered, ${hasFired ? "not fired since they changed" : "never fired"}`,
    problems: [{ what: `no hook in ${file} has fired ${hasFired ? "since that changed" : "yet"}`, fix, minor: true }],
  };
}

/** `accounts` are all that are present, since some may share this one's file. */
export function checkServer(account: Account, accounts: Account[]): Finding {
  const { agent, home } = account;
  const paths = agent.mcp?.lists(home).map(({ path }) => realPath(path)) ?? [];
  const sharers = accounts.filter((each) =>
    each.agent === agent && agent.mcp?.lists(each.home).some(({ path }) => paths.includes(realPath(path)))
  );
  if (agent.hasPlugin?.(home) && !hasServer(account)) return { state: "recall from the plugin", problems: [] };
  const { changes, errors } = plan(agent.hasPlugin?.(home) ? [] : serverPlanners(sharers, true));
  if (errors.length > 0) return { state: "recall unknown", problems: [{ what: errors[0], fix: `then ${RUN_SETUP}` }] };
  if (changes.length === 0) return { state: "recall registered", problems: [] };
  // A missing entry is minor, because the recall skill still works. An entry that starts another program fails in every
  // session.
  const minor = !hasServer(account);
  const what = `the recall tools of ${agent.label} in ${withTilde(home)} are ${
    minor ? "not registered" : "out of date"
  }`;
  return { state: `recall ${minor ? "not registered" : "out of date"}`, problems: [{ what, fix: RUN_SETUP, minor }] };
}

export function checkShell(): Finding {
  const rcFile = usersRcFile();
  const isSourced = rcFile !== undefined && plan([() => planSourceLine(rcFile)]).changes.length === 0;
  const problems: Problem[] = [];
  if (!isOnPath()) {
    const fix = isSourced ? "open a new shell, or add it to PATH" : RUN_SETUP;
    problems.push({ what: `${withTilde(binDir())} is not on PATH, so agents cannot run xs`, fix, minor: isSourced });
  }
  if (rcFile && !isSourced) {
    const what = `${withTilde(rcFile.path)} does not source xmarks, so xg cannot change your directory`;
    problems.push({ what, fix: RUN_SETUP });
  }
  const rc = rcFile ? `${isSourced ? "" : "not "}sourced from ${withTilde(rcFile.path)}` : "no rc file known for SHELL";
  return { state: `${withTilde(binDir())} is ${isOnPath() ? "" : "not "}on PATH; ${rc}`, problems };
}

export function checkUserFiles(settings: Settings): Problem[] {
  const { unreadable } = readRows();
  const what = `${withTilde(sessionsFile())} has ${plural(unreadable.length, "unreadable line")}`;
  return [
    ...settings.problems.map((what) => ({ what, fix: "edit the file" })),
    ...unreadable.length > 0 ? [{ what, fix: `mend or remove line ${unreadable.slice(0, 10).join(", ")}` }] : [],
  ];
}

/** A step that failed within the last day counts as broken, within the last week as worth knowing. */
export function checkFailures(): Finding {
  const recent = loggedFailures().filter(({ time, step }) => step !== "warning" && Date.now() - time < 7 * DAY);
  const problems = [...Map.groupBy(recent, ({ step }) => step)].map(([step, failures]) => {
    const { time, message } = failures.at(-1)!;
    if (step === NO_SUMMARY) {
      const fix = "none is needed: such sessions keep their own title, and their text goes to no other account";
      return {
        what: `${plural(failures.length, "session")} got no summary, the last because ${message}`,
        fix,
        minor: true,
      };
    }
    const remedy = step === "summary" ? "try xmarks summarize HASH, or set XMARKS_AUTOSUMMARY=first" : "mend the cause";
    return {
      what: `${step} failed ${plural(failures.length, "time")}, last at ${formatLocal(time)}: ${message}`,
      fix: `${remedy}; deleting ${withTilde(failureLogFile())} clears this`,
      minor: Date.now() - time > DAY,
    };
  });
  const failed = recent.filter(({ step }) => step !== NO_SUMMARY);
  return { state: `${plural(failed.length, "failure")} of hooks and summaries in the last week`, problems };
}
