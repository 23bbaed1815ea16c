import { isLive } from "../../agents/live.ts";
import { UsageError } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { auditFile } from "../../core/paths.ts";
import type { Index } from "../../index/db/database.ts";
import { listCommands } from "../../index/query/commands.ts";
import { getSession } from "../../index/query/sessions.ts";
import { isDeleted } from "../../marks/deletions.ts";
import { pause } from "../../shell_history/waiting.ts";
import { loggedRecords, withUnlogged } from "../../store/audit_records.ts";
import { hiddenCommands } from "../../store/command_filter.ts";
import { query } from "../../store/store.ts";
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
  async run(args) {
    const word = args.text("session") ?? args.allWords[0];
    const hides = await hiddenCommands();
    const { id, tool, isOpen } = await query({ depth: "everything" }, (index) => {
      const id = chosenId(index, word);
      const session = getSession(index, id);
      return { id, tool: session?.tool ?? "", isOpen: session !== undefined && isLive(session) };
    });
    const printed = new Map<unknown, number>();
    for (let isFirst = true; !isDeleted(id); isFirst = false) {
      // A record is printed once, so when following, a command waits for its outcome.
      const waits = args.has("follow") && (isOpen || !isFirst);
      const commands = await query({ depth: "ids", about: [id] }, (index) => listCommands(index, { ids: [id], hides }));
      const ended = commands.filter(({ status, background }) => !waits || status !== "running" || background);
      const records = withUnlogged(await loggedRecords(id, hides), ended, tool);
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
    }
  },
};

function chosenId(index: Index, word: string | undefined): string {
  // agent-history's `no-session-DATE` logs have no other name.
  if (word !== undefined) {
    return word.startsWith("no-session-") && statOf(auditFile(word)) ? word : resolveSession(index, word).id;
  }
  const current = currentSession(index);
  if (!current) throw new UsageError("name a session with -s HASH; xl lists them");
  return current.id;
}
