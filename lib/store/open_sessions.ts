import type { Activity, OpenSession } from "../agents/agent.ts";
import type { CommandStatus } from "../agents/events.ts";
import { findAgent } from "../agents/registry.ts";
import { basename, isWindows } from "../core/paths.ts";
import { outputOf } from "../core/processes.ts";
import type { Session } from "../core/session.ts";
import type { Access } from "./access.ts";

interface Process {
  started: number;
  argv: string[];
}

/** Tells which sessions are open. It looks at each home once, so it is made anew for each request. */
export class OpenSessions {
  readonly #byHome = new Map<string, OpenSession[]>();
  #processes?: Process[];

  constructor(private readonly access: Access) {}

  has(session: Session): boolean {
    return this.stateOf(session) !== undefined;
  }

  /** What the session is doing, or undefined if it is closed. */
  stateOf(session: Session): Activity | undefined {
    const { id, tool, home } = session;
    const agent = findAgent(tool);
    if (agent?.isOpen) return agent.isOpen(session) ? {} : undefined;
    if (!this.#byHome.has(home)) {
      try {
        this.#byHome.set(home, agent?.open?.sessions(home) ?? agent?.openSessions?.(home).map((id) => ({ id })) ?? []);
      } catch {
        this.#byHome.set(home, []);
      }
    }
    return this.#byHome.get(home)!.find((open) => open.id === id);
  }

  /** True when a crash, a reboot or a lost terminal ended the session, and it is not open again. */
  isInterrupted(session: Session): boolean {
    const { tool, reason, unfinished, headless } = session;
    const agent = findAgent(tool);
    // A scripted run gives the same reason when it ends as planned.
    const wasCutOff = unfinished || (!headless && reason !== undefined && reason === agent?.hooks?.signalReason);
    return wasCutOff && !this.has(session) &&
      (["claude", "codex", "copilot"].includes(tool) || !this.#mayBeOpen(session));
  }

  /** A command without a recorded end is running only while its session is open. */
  statusNow(recorded: CommandStatus, session: Session): CommandStatus {
    return recorded === "running" && !this.has(session) ? "unknown" : recorded;
  }

  /**
   * Without a sign of open sessions, any process of the agent that was there for the last message may still hold it.
   */
  #mayBeOpen({ id, tool, updated = 0 }: Session): boolean {
    return isWindows || (this.#processes ??= ownProcesses()).some(({ started, argv }) =>
      // The second word is the script, if the first is its interpreter.
      argv.slice(0, 2).some((word) => basename(word) === tool) && (started <= updated || argv.includes(id))
    );
  }
}

function ownProcesses(): Process[] {
  const listing = outputOf("ps", ["xww", "-o", "etime=", "-o", "args="]) ?? "";
  return Array.from(listing.matchAll(/^ *(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+) +(.*)$/gm), ([, ...fields]) => {
    const [days, hours, minutes, seconds] = fields.map((field) => Number(field ?? 0));
    const age = ((days * 24 + hours) * 60 + minutes) * 60 + seconds + 1;
    return { started: Date.now() - age * 1000, argv: fields[4].split(" ") };
  });
}
