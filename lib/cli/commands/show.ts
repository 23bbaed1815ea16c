import { UsageError, UserError } from "../../core/errors.ts";
import type { Session } from "../../core/session.ts";
import type { Store } from "../../store/store.ts";
import type { Step } from "../../store/types.ts";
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
  async run(args, store) {
    const [word] = args.allWords;
    if (!word) throw new UsageError("give the hash of the session to read; xl lists them");
    if (args.has("json") && args.has("markdown")) throw new UsageError("use either --json or --markdown");
    const last = args.count("last");
    if (last === 0) throw new UsageError("--last takes a number of prompts, 1 or more");

    const session = await resolveSession(store, word);
    const steps = await lastSteps(store, session, last);
    if (steps.length === 0) {
      const cause = session.transcript || session.kept ? "it has no messages of its own" : "its transcript is gone";
      throw new UserError(`nothing to show of ${session.hash}: ${cause}`);
    }

    if (args.has("json")) return print(steps.map((step) => jsonLine(stepJson(session, step))).join(""));
    if (args.has("markdown")) return await page(conversationMarkdown(session, steps));
    const { prompts = 0 } = session;
    const origins = (await store.conversations.originsOf(session)).map(({ hash }) => hash);
    const notes = footer([
      origins.length > 0 && cleanLine(`forked from ${origins.join(", ")}, where the earlier messages are`),
      last !== undefined && last < prompts && `showing last ${last} of ${prompts} prompts`,
    ]);
    await page(sessionDetails(store, session) + (notes && `\n${notes}`) + conversationText(session, steps));
  },
};

/** The steps from the `count`th prompt before the end, or all of them. */
async function lastSteps(store: Store, session: Session, count: number | undefined): Promise<Step[]> {
  const prompts = count ? await store.conversations.steps(session, { kinds: ["prompt"], last: count + 1 }) : [];
  if (prompts.length <= (count ?? 0)) return store.conversations.steps(session);
  const steps = await store.conversations.steps(session, { since: prompts[1].time });
  return steps.slice(steps.findIndex(({ id }) => id === prompts[1].id));
}
