import { UsageError } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { auditFile } from "../../core/paths.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import { isDeleted } from "../../marks/deletions.ts";
import { pause } from "../../shell_history/waiting.ts";
import type { Store } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { currentSession, resolveSession } from "../resolve.ts";
import { jsonLine } from "../view/clean.ts";
import { print } from "../view/terminal.ts";

const POLL_MILLISECONDS = 300;

export const command: Command = {
  operands: "[HASH]",
  maxWords: 1,
  complete: "hash",
  about: "Print a session's commands as JSON lines: its audit log, and what only its transcript has.",
  flags: [
    { name: "session", short: "s", value: "HASH", complete: "hash", help: "the session; by default the current one" },
    { name: "follow", short: "f", help: "go on printing new records" },
  ],
  async run(args, store) {
    const word = args.text("session") ?? args.allWords[0];
    const session = await chosenSession(store, word);
    const isOpen = store.open.has(session);
    const keys = [sessionKey(session)];
    const printed = new Map<unknown, number>();
    for (let isFirst = true; !isDeleted(session); isFirst = false) {
      // A record is printed once, so when following, a command waits for its outcome.
      const waits = args.has("follow") && (isOpen || !isFirst);
      const { runs } = await store.commands({ keys }, { depth: isFirst ? "everything" : "ids", about: keys });
      const records = await store.auditRecords(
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
      if (!args.has("follow")) return;
      await pause(POLL_MILLISECONDS);
      store.outdate();
    }
  },
};

async function chosenSession(store: Store, word: string | undefined): Promise<Session> {
  // agent-history's `no-session-DATE` logs have no other name.
  if (word?.startsWith("no-session-") && statOf(auditFile(word))) {
    return { tool: "claude", id: word, hash: word, home: "" };
  }
  const session = word === undefined ? await currentSession(store) : await resolveSession(store, word);
  if (!session) throw new UsageError("name a session with -s HASH; xl lists them");
  return session;
}
