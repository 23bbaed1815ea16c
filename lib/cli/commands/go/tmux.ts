import type { Launch } from "../../../agents/agent.ts";
import { UserError } from "../../../core/errors.ts";
import { env, realPath } from "../../../core/paths.ts";
import type { ProcessTable } from "../../../core/process_table.ts";
import { findProgram, outputOf } from "../../../core/processes.ts";
import { quotePosix } from "../../../core/quote.ts";

export interface Pane {
  /** The server's socket. A pane's id is unique only within its server. */
  socket: string;
  /** Such as `$1:@4.%7`. A window can be in several sessions. */
  target: string;
  /** Such as `work:2.0`. */
  name: string;
}

export interface NewWindow {
  name: string;
  /** For `sh`. */
  script: string;
}

/** TMUX holds the socket, the server's process and the session, with commas between them. */
function socketIn(variable: string | undefined): string | undefined {
  return variable?.replace(/,[^,]*,[^,]*$/, "") || undefined;
}

function ownSocket(): string | undefined {
  return socketIn(env("TMUX"));
}

/** Without a socket, tmux chooses its usual server. */
function tmux(socket: string | undefined, ...args: string[]): string | undefined {
  const program = findProgram("tmux");
  return program && outputOf(program, [...socket ? ["-S", socket] : [], ...args]);
}

/**
 * The pane in which a process runs. Its TMUX_PANE is not trusted, since an editor may have inherited it from another.
 */
export function paneOf(pid: number, processes: ProcessTable): Pane | undefined {
  const line = processes.lineOf(pid).map((each) => String(each.pid));
  const ownSession = `$${env("TMUX")?.split(",").at(-1)}:`;
  const format = "#{pane_pid} #{session_id}:#{window_id}.#{pane_id} #{session_name}:#{window_index}.#{pane_index}";
  for (const socket of new Set([socketIn(processes.variableOf(pid, "TMUX")), ownSocket()])) {
    if (!socket) continue;
    const panes = Array.from((tmux(socket, "list-panes", "-a", "-F", format) ?? "").matchAll(/^(\d+) (\S+) (.*)$/gm))
      .filter(([, first]) => line.includes(first)).map(([, , target, name]) => ({ socket, target, name }));
    if (panes.length > 0) return panes.find(({ target }) => target.startsWith(ownSession)) ?? panes[0];
  }
}

/** Whether this command runs in that pane, as it does after Ctrl+Z. */
export function isOwnPane({ socket, target }: Pane): boolean {
  return socket === ownSocket() && target.endsWith(`.${env("TMUX_PANE")}`) && Deno.stdin.isTerminal();
}

/** Switches to a pane. If no tmux client can show it, returns the command that attaches one. */
export function switchTo({ socket, target }: Pane): Launch | undefined {
  if (tmux(socket, "select-window", "-t", target, ";", "select-pane", "-t", target) === undefined) {
    throw new UserError("its tmux pane has just been closed");
  }
  const attach = attaching(socket, target);
  const own = ownSocket();
  if (!own) return attach;
  if (realPath(own) === realPath(socket)) {
    // This fails only where no client is attached, and the pane is then selected for the next one.
    tmux(socket, "switch-client", "-t", target);
    return undefined;
  }
  // A client cannot change servers, so it is replaced by a new one. Detaching from that returns to the first server.
  const thereAndBack = [attach, attaching(own)].map(({ argv }) => argv.map(quotePosix).join(" ")).join("; ");
  return tmux(own, "detach-client", "-E", thereAndBack) === undefined ? attach : undefined;
}

function attaching(socket: string | undefined, target?: string): Launch {
  const argv = [findProgram("tmux")!, ...socket ? ["-S", socket] : [], "attach", ...target ? ["-t", target] : []];
  return { argv, env: { TMUX: null } };
}

/**
 * Opens the windows in this tmux session. Outside tmux, it makes a new session and returns the command to attach to it.
 */
export function openWindows(windows: NewWindow[]): Launch | undefined {
  const socket = ownSocket();
  let session = socket && tmux(socket, "display-message", "-p", "#{session_id}")?.trim();
  for (const { name, script } of windows) {
    const place = session ? ["new-window", "-t", `${session}:`] : ["new-session"];
    // tmux expands `#` in a name, and ends a command at a word that ends with `;`.
    const options = ["-d", "-P", "-F", "#{session_id}", "-n", name.replace(/[^\p{L}\p{N}_.-]/gu, "_")];
    session = tmux(socket, ...place, ...options, "sh", "-c", `${script}\n`)?.trim();
    if (!session) throw new UserError(`tmux could not open a window for ${name}`);
  }
  return socket ? undefined : attaching(socket, session);
}
