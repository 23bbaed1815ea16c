import { isLive } from "../agents/live.ts";
import { findAgent } from "../agents/registry.ts";
import { basename, isWindows } from "../core/paths.ts";
import { outputOf } from "../core/processes.ts";

/** What hooks and transcripts say of how a session ended. */
interface Ending {
  id: string;
  tool: string;
  home: string;
  headless: boolean;
  updated?: number;
  reason?: string;
  unfinished?: boolean;
}

interface Process {
  started: number;
  argv: string[];
}

let processes: Process[] | undefined;

/** True when a crash, a reboot or a lost terminal ended the session, and it is not open again. */
export function isInterrupted(session: Ending): boolean {
  const { tool, reason, unfinished, headless } = session;
  const agent = findAgent(tool);
  // A scripted run gives the same reason when it ends as planned.
  const wasCutOff = unfinished || (!headless && reason !== undefined && reason === agent?.hooks?.signalReason);
  return wasCutOff && !(agent?.liveSessions || agent?.isOpen ? isLive(session) : mayBeOpen(session));
}

/** Without a sign of open sessions, any process of the agent that was there for the last message may still hold it. */
function mayBeOpen({ id, tool, updated = 0 }: Ending): boolean {
  if (isWindows) return true;
  processes ??= ownProcesses();
  return processes.some(({ started, argv }) =>
    // The second word is the script, if the first is its interpreter.
    argv.slice(0, 2).some((word) => basename(word) === tool) && (started <= updated || argv.includes(id))
  );
}

function ownProcesses(): Process[] {
  const listing = outputOf("ps", ["xww", "-o", "etime=", "-o", "args="]) ?? "";
  return Array.from(listing.matchAll(/^ *(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+) +(.*)$/gm), ([, ...fields]) => {
    const [days, hours, minutes, seconds] = fields.map((field) => Number(field ?? 0));
    const age = ((days * 24 + hours) * 60 + minutes) * 60 + seconds + 1;
    return { started: Date.now() - age * 1000, argv: fields[4].split(" ") };
  });
}
