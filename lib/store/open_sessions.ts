import type { CommandStatus } from "../agents/events.ts";
import { OPEN_SIGNS } from "../agents/open_registry.ts";
import { type Activity, type HookNote, type Lookout, type OpenSession, STATES } from "../agents/open_signs.ts";
import { AGENTS } from "../agents/registry.ts";
import { distinctFolders, homesInScope } from "../agents/shared/homes.ts";
import { namesIn } from "../core/files.ts";
import { basename, homeDir, isWindows, realPath } from "../core/paths.ts";
import { ProcessTable, startBefore } from "../core/process_table.ts";
import { outputOf } from "../core/processes.ts";
import { maskedStart, maskSecrets } from "../core/secrets/mask.ts";
import { type Session, sessionKey } from "../core/session.ts";
import { clip } from "../core/text.ts";
import { homesInUse, listSessions } from "../index/query/sessions.ts";
import { stemOf } from "../index/refresh/hashes.ts";
import { Deletions } from "../marks/deletions.ts";
import { liveNotes } from "../marks/hook_notes.ts";
import type { Access } from "./access.ts";

const PENDING_LENGTH = 500;

type Account = Pick<Session, "tool" | "home">;

/** An open session, as far as it is known without the index. */
export type Sighting = Account & Omit<OpenSession, "pending">;

interface Process {
  started: number;
  argv: string[];
}

/** Tells which sessions are open. It looks at each home once, so it is made anew for each request. */
export class OpenSessions {
  readonly processes: ProcessTable = new ProcessTable();
  readonly #byHome = new Map<string, OpenSession[]>();
  readonly #bySession = new Map<string, OpenSession | undefined>();
  #notes?: HookNote[];
  #ownProcesses?: Process[];

  constructor(private readonly access: Access) {}

  has(session: Session): boolean {
    return this.#find(session) !== undefined;
  }

  /** What the session is doing and in which process, or undefined if it is closed. */
  stateOf(session: Session): Activity & { pid?: number } | undefined {
    const open = this.#find(session);
    if (!open) return undefined;
    const { state, since, waitingFor, pid } = open;
    return { state, since, pid, waitingFor: waitingFor && maskSecrets(waitingFor) };
  }

  /** The question or command for which the session waits, unless `history.filter` hides it. */
  pendingOf(session: Session): Promise<string | undefined> {
    const open = this.#find(session);
    const signs = OPEN_SIGNS.get(session.tool);
    const find = (): string | undefined => open?.pending ?? signs?.pending?.(session, open?.waitingFor);
    return this.shownText(open?.state === "waiting" ? unlessUnreadable(find) : undefined);
  }

  /** A pending question or command as it may be shown or stored. */
  async shownText(text: string | undefined): Promise<string | undefined> {
    if (!text || (await this.access.commandFilter())?.([text])[0]) return undefined;
    return clip(maskedStart(text, PENDING_LENGTH), PENDING_LENGTH);
  }

  /** Every open session that is not deleted, by urgency. It does not open the index, and also looks in `further`. */
  sightings(further: Account[] = []): Sighting[] {
    const names = namesIn(homeDir());
    const all = AGENTS.filter(({ name }) => OPEN_SIGNS.has(name)).flatMap((agent) => {
      const known = [...further, ...this.#liveNotes()].filter(({ tool }) => tool === agent.name).map(({ home }) =>
        home
      );
      return distinctFolders(homesInScope(agent, this.access.context.settings, known, names), names).flatMap((home) =>
        this.#inHome(agent.name, home).map(({ pending: _, ...open }) => ({ ...open, tool: agent.name, home }))
      );
    });
    if (all.length === 0) return all;
    const deletions = new Deletions();
    const copies = Map.groupBy(all.filter((each) => !deletions.has(each)).sort(byUrgency), sessionKey);
    return Array.from(copies.values(), ([mostUrgent]) => mostUrgent);
  }

  /** Like `sightings`, but it gives sessions. One that has no transcript yet has only its name and place. */
  async list(): Promise<Session[]> {
    const sightings = this.sightings(await this.access.ask({ depth: "sessions" }, homesInUse));
    const query = { keys: sightings.map(sessionKey), withUnlisted: true };
    const indexed = await this.access.askSessions({ depth: "sessions" }, (index) => listSessions(index, query));
    return sightings.flatMap(({ tool, id, home, dir, headless }) => {
      const session = indexed.find((each) => each.id === id && each.tool === tool);
      // Its transcript may be in several homes, and the index names only one.
      if (session) return this.has(session) ? session : { ...session, home };
      return dir ? { tool, id, home, dir, headless, hash: stemOf({ tool, id }) } : [];
    });
  }

  /** True when a crash, a reboot or a lost terminal ended the session, and it is not open again. */
  isInterrupted(session: Session): boolean {
    const { tool, reason, unfinished, headless } = session;
    const signs = OPEN_SIGNS.get(tool);
    // A scripted run gives the same reason when it ends as planned.
    const wasCutOff = unfinished || (!headless && reason !== undefined && reason === signs?.signalReason);
    if (!wasCutOff || this.has(session)) return false;
    return (signs !== undefined && !signs.isPartial) || !this.#mayBeOpen(session);
  }

  /** A command without a recorded end is running only while its session is open. */
  statusNow(recorded: CommandStatus, session: Session): CommandStatus {
    return recorded === "running" && !this.has(session) ? "unknown" : recorded;
  }

  #find({ id, tool, home }: Session): OpenSession | undefined {
    const signs = OPEN_SIGNS.get(tool);
    if (!signs?.session) return this.#inHome(tool, home).find((open) => open.id === id);
    const key = `${tool} ${id} ${home}`;
    if (!this.#bySession.has(key)) {
      this.#bySession.set(key, unlessUnreadable(() => signs.session!(id, this.#lookout(tool, home))));
    }
    return this.#bySession.get(key);
  }

  #inHome(tool: string, home: string): OpenSession[] {
    const key = `${tool} ${home}`;
    if (!this.#byHome.has(key)) {
      const found = unlessUnreadable(() => OPEN_SIGNS.get(tool)?.sessions(this.#lookout(tool, home)));
      this.#byHome.set(key, found?.sort(byUrgency) ?? []);
    }
    return this.#byHome.get(key)!;
  }

  #lookout(tool: string, home: string): Lookout {
    const notes = this.#liveNotes().filter((note) =>
      note.tool === tool && (note.home === home || realPath(note.home) === realPath(home))
    );
    return { home, notes, processes: this.processes };
  }

  #liveNotes(): HookNote[] {
    return this.#notes ??= unlessUnreadable(() => liveNotes(this.processes)) ?? [];
  }

  /** Without a sure sign, any process of the agent that was there for the last message may still hold the session. */
  #mayBeOpen({ id, tool, updated = 0 }: Session): boolean {
    return isWindows || (this.#ownProcesses ??= ownProcesses()).some(({ started, argv }) =>
      // The second word is the script, if the first is its interpreter.
      argv.slice(0, 2).some((word) => basename(word) === tool) && (started <= updated || argv.includes(id))
    );
  }
}

/**
 * Sorts waiting sessions first, then busy, idle and unknown ones. The longest wait comes first, and of the others, the
 * latest.
 */
function byUrgency(a: Activity, b: Activity): number {
  const rank = ({ state }: Activity): number => state ? STATES.indexOf(state) : STATES.length;
  if (rank(a) !== rank(b)) return rank(a) - rank(b);
  return a.state === "waiting" ? (a.since ?? Date.now()) - (b.since ?? Date.now()) : (b.since ?? 0) - (a.since ?? 0);
}

/** The agents change and remove these files while we read them. That must not stop a listing. */
function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function ownProcesses(): Process[] {
  const listing = outputOf("ps", ["xww", "-o", "etime=", "-o", "args="]) ?? "";
  return Array.from(
    listing.matchAll(/^ *([\d:-]+) +(.*)$/gm),
    ([, elapsed, command]) => ({ started: startBefore(elapsed), argv: command.split(" ") }),
  );
}
