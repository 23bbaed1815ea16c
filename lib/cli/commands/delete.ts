import { messageOf, UsageError, UserError } from "../../core/errors.ts";
import { removePath, statOf } from "../../core/files.ts";
import { auditFile, indexFile, sessionsFile, withTilde } from "../../core/paths.ts";
import { removeOtherCaches } from "../../index/current_index.ts";
import { setDeleted } from "../../marks/deletions.ts";
import { removeJobs } from "../../marks/jobs.ts";
import { replaceRows } from "../../marks/jsonl_file.ts";
import { eraseCopy, isOnlyCopy } from "../../marks/kept/folder.ts";
import { withSessionsLock } from "../../marks/rows.ts";
import { updateIndex } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { lookUpSession } from "../resolve.ts";
import { cleanLine } from "../view/clean.ts";
import { confirm, print } from "../view/terminal.ts";
import { truncate } from "../view/width.ts";

export const command: Command = {
  operands: "HASH",
  maxWords: 1,
  complete: "hash",
  about: "Forget a session for good: its row, jobs, audit log, kept copy and indexed text. " +
    "The agent's own transcript stays, and `xs HASH` brings the session back from it.",
  flags: [{ name: "yes", short: "y", help: "do not ask" }],
  async run(args) {
    const [word] = args.allWords;
    if (!word) throw new UsageError("give the hash of the session to forget; xl lists them");
    const session = await lookUpSession(word);
    const { id, hash, title, transcript } = session;
    if (isOnlyCopy(session)) {
      const lack = transcript ? "lacks this session's newest messages" : "no longer has this session";
      print(`The agent ${lack}: the copy that xmarks kept is the last.\n`);
    }
    if (!args.has("yes") && !confirm(cleanLine(`delete ${hash} (${truncate(title ?? "-", 52)})?`))) {
      print("aborted\n");
      return 1;
    }

    // The id is recorded first, so that no hook can bring anything back.
    await withSessionsLock(() => {
      setDeleted(id, true);
      replaceRows(sessionsFile(), id, () => []);
    });
    await removeJobs(id);
    removePath(auditFile(id));
    await eraseCopy(id);
    await eraseFromIndex();
    print(
      `${
        cleanLine(`deleted ${hash}${transcript ? `; the agent's transcript stays: ${withTilde(transcript)}` : ""}`)
      }\n`,
    );
  },
};

async function eraseFromIndex(): Promise<void> {
  try {
    removeOtherCaches();
    if (statOf(indexFile())) await updateIndex({ depth: "ids" }, false);
  } catch (error) {
    throw new UserError(`the session is deleted, but its text is still in ${indexFile()}: ${messageOf(error)}`);
  }
}
