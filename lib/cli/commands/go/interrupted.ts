import type { Launch } from "../../../agents/agent.ts";
import { messageOf, UserError } from "../../../core/errors.ts";
import { writeAll } from "../../../core/files.ts";
import { basename, env } from "../../../core/paths.ts";
import { findProgram } from "../../../core/processes.ts";
import { quotePosix } from "../../../core/quote.ts";
import type { Session } from "../../../core/session.ts";
import { plural } from "../../../core/text.ts";
import { DAY } from "../../../core/time.ts";
import { OpenSessions } from "../../../store/open_sessions.ts";
import type { Store } from "../../../store/store.ts";
import type { Filter } from "../../../store/types.ts";
import { type Handover, printableCommand } from "../../shell_script.ts";
import { sessionTable } from "../../view/session_view.ts";
import { confirmOnStderr, forTerminal, tell } from "../../view/terminal.ts";
import { type NewWindow, openWindows } from "./tmux.ts";

/** Every closed terminal leaves an interrupted session, so those this much older than the latest one are left out. */
const OCCASION_DAYS = 7;

/** The interrupted sessions that are worth reopening, oldest first. */
export async function interruptedSessions(store: Store, filter: Filter): Promise<Session[]> {
  const all = (await store.sessions(filter))
    .filter((session) =>
      !session.headless && (session.transcript || session.kept) && store.part(OpenSessions).isInterrupted(session)
    );
  const earliest = filter.since ?? (all.at(-1)?.updated ?? 0) - OCCASION_DAYS * DAY;
  const recent = all.filter(({ updated = 0 }) => updated >= earliest);
  if (all.length === 0) tell("xg: no session was interrupted");
  else if (recent.length < all.length) {
    tell(`xg: leaving out ${plural(all.length - recent.length, "much older session")}; --since WHEN reaches further`);
  }
  return recent;
}

/** Asks, and then resumes each session in a tmux window of its own. If one fails, the others still open. */
export async function reopen(
  store: Store,
  sessions: Session[],
  prepare: (session: Session) => Promise<Handover>,
): Promise<Handover> {
  if (sessions.length === 0) return {};
  if (!findProgram("tmux")) throw new UserError("--interrupted needs tmux; with --print it shows the commands instead");
  const table = (): string => sessionTable(store, sessions);
  writeAll(Deno.stderr, Deno.stderr.isTerminal() ? forTerminal(table) : table());
  if (!confirmOnStderr(`Reopen ${plural(sessions.length, "session")}, one tmux window each?`)) return { exitCode: 1 };

  const windows: NewWindow[] = [];
  for (const session of sessions) {
    try {
      const { dir = "", launch } = await prepare(session);
      if (launch) windows.push({ name: basename(dir), script: windowScript(dir, launch) });
    } catch (error) {
      tell(`xg: ${messageOf(error)}`);
    }
  }
  const exitCode = windows.length < sessions.length ? 1 : 0;
  if (windows.length === 0) return { exitCode };
  const launch = openWindows(windows);
  tell(`xg: opened ${plural(windows.length, "window")}`);
  if (!launch || Deno.stdin.isTerminal()) return { launch, exitCode };
  tell(`to see them: ${printableCommand({ launch }).trim()}`);
  return { exitCode };
}

/**
 * The script for a new window. It sets PATH, since a window gets the tmux server's variables. It ends in a shell, so
 * that the agent's error can still be read.
 */
function windowScript(dir: string, { argv, before, env: changes }: Launch): string {
  const variables = Object.entries({ PATH: env("PATH") ?? null, ...changes })
    .map(([name, value]) => value === null ? `unset ${name}` : `export ${name}=${quotePosix(value)}`);
  const commands = (before ? [before, argv] : [argv]).map((words) => words.map(quotePosix).join(" "));
  return `trap : INT; cd -- ${quotePosix(dir)} && (${[...variables, ...commands].join(" && ")}); exec "\${SHELL:-sh}"`;
}
