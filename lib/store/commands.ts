import type { JsonObject } from "../core/json.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import { sessionKey, type SessionName } from "../core/session.ts";
import { type CommandQuery, findCommands } from "../index/query/commands.ts";
import { listSessions } from "../index/query/sessions.ts";
import type { Need } from "../index/refresh/survey.ts";
import type { Access } from "./access.ts";
import { configuredFilter } from "./command_filter.ts";
import type { Run } from "./types.ts";

/** The part of the Store that gives the commands that agents ran. */
export class Commands {
  constructor(private readonly access: Access) {}

  /** The commands within the limit, oldest first, and how many there are without it. */
  async find(
    query: Omit<CommandQuery, "hides">,
    need: Need = { depth: "everything" },
  ): Promise<{ runs: Run[]; total: number }> {
    const hides = await this.access.commandFilter();
    const { records, total } = await this.access.ask(need, (index) => findCommands(index, { ...query, hides }));
    const owned = { keys: [...new Set(records.map(({ key }) => key))], withUnlisted: true };
    const owners = await this.access.askSessions({ depth: "none" }, (index) => listSessions(index, owned));
    const open = records.some(({ status }) => status === "running")
      ? this.access.part((await import("lib/store/open_sessions.ts")).OpenSessions)
      : undefined;
    const sessions = new Map(owners.map((session) => [sessionKey(session), session]));
    const runs = records.flatMap((record) => {
      const session = sessions.get(record.key);
      if (!session) return [];
      return Object.assign(record, {
        session,
        hasEnded: record.status !== "running",
        command: record.hasSecret === 0 ? record.command : maskSecrets(record.command),
        status: open?.statusNow(record.status, session) ?? record.status,
      });
    });
    return { runs, total };
  }

  /** How many commands of these sessions the filter hides. Throws if a mistake keeps the filter from being read. */
  async countFiltered(keys: string[]): Promise<number> {
    if (!configuredFilter(this.access.context.settings)) return 0;
    const all = await this.access.ask(
      { depth: "everything" },
      (index) => findCommands(index, { keys, limit: 0 }).total,
    );
    return all - (await this.find({ keys, limit: 0 })).total;
  }

  /** The session's audit log, and in the same form those of `runs` that no hook saw. */
  async auditRecords(session: SessionName, runs: Run[]): Promise<JsonObject[]> {
    const { loggedRecords, withUnlogged } = await import("lib/store/audit_records.ts");
    return withUnlogged(await loggedRecords(session, await this.access.commandFilter()), runs);
  }
}
