import { maskSecrets } from "../core/secrets/mask.ts";
import { type Session, sessionKey } from "../core/session.ts";
import type { Slice } from "../core/usage.ts";
import { commitCommandsOf, findUsage, placesOfSessions } from "../index/query/usage.ts";
import type { Filter } from "../index/query/where.ts";
import { commitsMadeBy, type MadeCommit } from "../index/usage/commit_commands.ts";
import type { Access } from "./access.ts";

/** A commit as a session's command tells of it. Git may know better. */
export interface SessionCommit extends MadeCommit {
  /** The key of the session. */
  session: string;
  /** When the command began, and a time by which it had ended. */
  started: number;
  ended: number | null;
}

/** The part of the Store that tells how much was done, and how much time and how many tokens it took. */
export class Usage {
  constructor(private readonly access: Access) {}

  /** What the filter's sessions did within its range. Each session's slices come together, in order. */
  async slices(filter: Filter): Promise<Slice[]> {
    const hides = await this.access.commandFilter();
    return this.access.ask({ depth: "everything", withUsage: true }, (index) => findUsage(index, filter, hides));
  }

  /** All slices of each session, by its key. They are for tokens and time: `history.filter` is not applied to counts. */
  async ofSessions(sessions: Session[]): Promise<Map<string, Slice[]>> {
    const keys = sessions.map(sessionKey);
    const removed = sessions.some(({ removedAt }) => removedAt);
    const slices = await this.access.ask(
      { depth: "everything", withUsage: true },
      (index) => findUsage(index, { keys, removed }),
    );
    return Map.groupBy(slices, ({ session }) => session);
  }

  places(): Promise<ReturnType<typeof placesOfSessions>> {
    return this.access.ask({ depth: "ids" }, placesOfSessions);
  }

  /** The commits that these sessions made within the range, oldest first. */
  async commits(keys: string[], range: Pick<Filter, "since" | "until">): Promise<SessionCommit[]> {
    const commands = await this.access.ask({ depth: "everything" }, (index) => commitCommandsOf(index, keys, range));
    const hidden = (await this.access.commandFilter())?.(commands.map(({ text }) => text));
    return commands.filter((_, at) => !hidden?.[at]).flatMap((command) => {
      const { session, started, ended } = command;
      return commitsMadeBy(command).map((commit) => {
        return { ...commit, subject: commit.subject && maskSecrets(commit.subject), session, started, ended };
      });
    });
  }
}
