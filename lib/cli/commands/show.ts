import { statusNow } from "../../agents/live.ts";
import { UsageError, UserError } from "../../core/errors.ts";
import { maskSecrets } from "../../core/secrets/mask.ts";
import type { Index } from "../../index/db/database.ts";
import { conversation, forkedFrom, type Step } from "../../index/query/conversation.ts";
import { getSession } from "../../index/query/sessions.ts";
import { hiddenCommands, type Hides } from "../../store/command_filter.ts";
import { query } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { resolveSession } from "../resolve.ts";
import { cleanLine, jsonLine } from "../view/clean.ts";
import { conversationMarkdown, conversationText, stepJson } from "../view/conversation_view.ts";
import { sessionDetails } from "../view/session_view.ts";
import { footer } from "../view/table.ts";
import { page, print } from "../view/terminal.ts";

export const command: Command = {
  operands: "HASH",
  maxWords: 1,
  complete: "hash",
  about: "Read a session's conversation: prompts, replies, commands with their outcomes, and edited files. " +
    "Credentials are masked.",
  flags: [
    { name: "last", short: "n", value: "N", help: "only the last N prompts, each with what followed it" },
    { name: "markdown", help: "print Markdown" },
    { name: "json", help: "print one JSON object per step" },
  ],
  async run(args) {
    const [word] = args.allWords;
    if (!word) throw new UsageError("give the hash of the session to read; xl lists them");
    if (args.has("json") && args.has("markdown")) throw new UsageError("use either --json or --markdown");
    const last = args.count("last");
    if (last === 0) throw new UsageError("--last takes a number of prompts, 1 or more");

    const hides = await hiddenCommands();
    const { session, steps, origins } = await query({ depth: "ids", about: [word] }, (index) => {
      const session = resolveSession(index, word);
      const origins = forkedFrom(index, session.id).flatMap((origin) => getSession(index, origin)?.hash ?? []);
      return { session, steps: lastSteps(index, session.id, last, hides), origins };
    });
    if (steps.length === 0) {
      const cause = session.transcript || session.kept ? "it has no messages of its own" : "its transcript is gone";
      throw new UserError(`nothing to show of ${session.hash}: ${cause}`);
    }

    const shown = steps.map((step) => {
      return { ...step, status: step.status && statusNow(step.status, session), text: maskSecrets(step.text) };
    });
    if (args.has("json")) return print(shown.map((step) => jsonLine(stepJson(session, step))).join(""));
    if (args.has("markdown")) return await page(conversationMarkdown(session, shown));
    const { prompts = 0 } = session;
    const notes = footer([
      origins.length > 0 && cleanLine(`forked from ${origins.join(", ")}, where the earlier messages are`),
      last !== undefined && last < prompts && `showing last ${last} of ${prompts} prompts`,
    ]);
    await page(sessionDetails(session) + (notes && `\n${notes}`) + conversationText(session, shown));
  },
};

/** The steps from the `count`th prompt before the end, or all of them. */
function lastSteps(index: Index, session: string, count: number | undefined, hides?: Hides): Step[] {
  const prompts = count ? conversation(index, session, { kinds: ["prompt"], last: count + 1 }) : [];
  if (prompts.length <= (count ?? 0)) return conversation(index, session, { hides });
  const steps = conversation(index, session, { since: prompts[1].time, hides });
  return steps.slice(steps.findIndex(({ id }) => id === prompts[1].id));
}
