import { UsageError } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { auditFile, deletedFile } from "../../core/paths.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import { stampAt } from "../../core/stamps.ts";
import { isDeleted } from "../../marks/deletions.ts";
import { pause } from "../../shell_history/waiting.ts";
import { Commands } from "../../store/commands.ts";
import { OpenSessions } from "../../store/open_sessions.ts";
import { Revision } from "../../store/revision.ts";
import type { Store } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { currentSession, resolveSession } from "../resolve.ts";
import { jsonLine } from "../view/clean.ts";
import { print } from "../view/terminal.ts";

const POLL_MILLISECONDS = 300;
/** Subagents' files and databases show only through the index, which is asked after so many polls. */
const POLLS_PER_CHECK = 7;

export const command: Command = {
  operands: "[HASH]",
  maxWords: 1,
  about: "Print a session's commands as JSON lines: its audit log, and what only its transcript has.",
  flags: [
    { name: "session", short: "s", value: "HASH", complete: "hash", help: "the session; by default the current one" },
    { name: "follow", short: "f", help: "go on printing new records" },
  ],
  async run(args, store) {
    const word = args.text("session") ?? args.allWords[0];
    const session = await chosenSession(store, word);
    const keys = [sessionKey(session)];
    const printed = new Map<unknown, number>();
    let [waits, isFirst] = [args.has("follow") && store.part(OpenSessions).has(session), true];
    for await (const _change of args.has("follow") ? changesOf(store, session) : [undefined]) {
      const { runs } = await store.part(Commands).find({ keys }, {
        depth: isFirst ? "everything" : "ids",
        about: keys,
      });
      // A record is printed once, so when following, a command waits for its outcome.
      const records = await store.part(Commands).auditRecords(
        session,
        runs.filter(({ hasEnded, background }) => !waits || hasEnded || background),
      );
      const counts = new Map<unknown, number>();
      for (const record of records) {
        const nth = (counts.get(record.command) ?? 0) + 1;
        counts.set(record.command, nth);
        if (nth <= (printed.get(record.command) ?? 0)) continue;
        printed.set(record.command, nth);
        print(jsonLine(record));
      }
      [waits, isFirst] = [true, false];
    }
  },
};

/** Yields at once, and then whenever the session may have new commands, until it is deleted. */
async function* changesOf(store: Store, session: Session): AsyncGenerator<void> {
  const paths = [auditFile(session.id), deletedFile(), session.transcript ?? []].flat();
  const stampsNow = (): string => String(paths.map(stampAt));
  const revisionNow = (): Promise<number | undefined> => {
    store.outdate();
    return store.part(Revision).of(session);
  };
  while (!isDeleted(session)) {
    const [stamps, revision] = [stampsNow(), await revisionNow()];
    yield;
    for (let polls = 1;; polls++) {
      await pause(POLL_MILLISECONDS);
      if (stampsNow() !== stamps || (polls % POLLS_PER_CHECK === 0 && await revisionNow() !== revision)) break;
    }
  }
}

async function chosenSession(store: Store, word: string | undefined): Promise<Session> {
  // agent-history's `no-session-DATE` logs have no other name.
  if (word?.startsWith("no-session-") && statOf(auditFile(word))) {
    return { tool: "claude", id: word, hash: word, home: "" };
  }
  const session = word === undefined ? await currentSession(store) : await resolveSession(store, word);
  if (!session) throw new UsageError("name a session with -s HASH; xl lists them");
  return session;
}
