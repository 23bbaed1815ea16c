import { messageOf, UsageError, UserError } from "../../core/errors.ts";
import { canSummarize, summarize, withSummarySlot } from "../../summary/summarize.ts";
import type { Command } from "../command.ts";
import { resolveSession } from "../resolve.ts";
import { cleanLine } from "../view/clean.ts";
import { print, tell } from "../view/terminal.ts";

export const command: Command = {
  operands: "HASH…",
  maxWords: Infinity,
  about: "Have the model write a summary and a paragraph for each session. Each costs one small call on the " +
    "session's own account. Claude Code and Codex sessions can be summarized; other agents keep their own titles.",
  flags: [],
  async run(args, store) {
    if (args.allWords.length === 0) throw new UsageError("give the hash of a session; xl lists them");
    const sessions = [];
    for (const word of args.allWords) sessions.push(await resolveSession(store, word));
    let exitCode = 0;
    for (const session of sessions) {
      try {
        if (!await canSummarize(session)) throw new UserError(`${session.tool} sessions keep their own titles`);
        const answer = await withSummarySlot(session, () => summarize(store, session));
        print(`${cleanLine(`${session.hash}  ${answer?.summary ?? "(deleted meanwhile)"}`)}\n`);
      } catch (error) {
        tell(`xmarks summarize: ${session.hash}: ${messageOf(error)}`);
        exitCode = 1;
      }
    }
    return exitCode;
  },
};
