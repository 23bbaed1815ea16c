import { UsageError } from "../../core/errors.ts";
import { withTilde } from "../../core/paths.ts";
import { deleteSession } from "../../deletion/delete.ts";
import { isOnlyCopy } from "../../marks/kept/folder.ts";
import type { Command } from "../command.ts";
import { deletedSessionsNamed, onlySession, resolveSession } from "../resolve.ts";
import { cleanLine } from "../view/clean.ts";
import { confirm, print } from "../view/terminal.ts";
import { truncate } from "../view/width.ts";

export const command: Command = {
  operands: "HASH",
  maxWords: 1,
  complete: "hash",
  about: "Forget a session for good: its row, jobs, audit log, kept copies, handoff logs and indexed text. " +
    "The agent's own transcript stays, and `xs HASH` brings the session back from it.",
  flags: [{ name: "yes", short: "y", help: "do not ask" }],
  async run(args, store) {
    const [word] = args.allWords;
    if (!word) throw new UsageError("give the hash of the session to forget; xl lists them");
    const found = [...await store.sessionsNamed(word), ...await store.sessionsNamed(word, { removed: true })];
    const [deleted, another] = found.length > 0 ? [] : deletedSessionsNamed(word);
    if (deleted && !another) {
      await deleteSession(store, deleted);
      return print(`${cleanLine(word)} was deleted already, and nothing of it is left\n`);
    }
    const session = found.length > 0 ? onlySession(found, word) : await resolveSession(store, word);
    const { hash, title, transcript } = session;
    if (isOnlyCopy(session)) {
      const lack = transcript ? "lacks this session's newest messages" : "no longer has this session";
      print(`The agent ${lack}: the copy that xmarks kept is the last.\n`);
    }
    if (!args.has("yes") && !confirm(cleanLine(`delete ${hash} (${truncate(title ?? "-", 52)})?`))) {
      print("aborted\n");
      return 1;
    }

    await deleteSession(store, session);
    const remark = transcript ? `; the agent's transcript stays: ${withTilde(transcript)}` : "";
    print(`${cleanLine(`deleted ${hash}${remark}`)}\n`);
  },
};
