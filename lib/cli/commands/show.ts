import { UsageError, UserError } from "../../core/errors.ts";
import { workingDir } from "../../core/paths.ts";
import { findRepository } from "../../core/repository.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import { Conversations } from "../../store/conversations.ts";
import { Repositories } from "../../store/repositories.ts";
import type { Store } from "../../store/store.ts";
import type { DetailQuery, StepMark } from "../../store/types.ts";
import { Usage } from "../../store/usage.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { bestForWords } from "../ranking.ts";
import { resolveSession, sessionsHere } from "../resolve.ts";
import { namesSession } from "../session_words.ts";
import { cleanLine } from "../view/clean.ts";
import { jsonView } from "../view/conversation/json.ts";
import { markdownView } from "../view/conversation/markdown.ts";
import { pageView } from "../view/conversation/page.ts";
import { textView } from "../view/conversation/text.ts";
import { type ConversationView, documentHead, rendered } from "../view/conversation_view.ts";
import { sessionDetails } from "../view/session_view.ts";
import { footer } from "../view/table.ts";
import { page, print } from "../view/terminal.ts";

const FORMS = ["json", "markdown", "html"];
/** The best matches may have nothing left to read but a note or a log. */
const MATCHES_TRIED = 10;

export const command: Command = {
  operands: "[HASH | WORD…]",
  maxWords: Infinity,
  about: "Read a session's conversation: prompts, replies, commands with their outcomes, and edited files. " +
    "Without a hash, it is this directory's latest session, or the one that matches the words best. " +
    "Credentials are masked.",
  flags: [
    { name: "last", short: "n", value: "N", help: "only the last N prompts, each with what followed it" },
    { name: "output", help: "with what commands printed, shortened in the middle" },
    { name: "full", help: "with all that commands printed" },
    { name: "diff", help: "with each edit as a diff" },
    { name: "markdown", help: "print Markdown" },
    { name: "html", help: "print one page that needs nothing else, with outputs and diffs folded" },
    { name: "json", help: "print one JSON object per step" },
  ],
  async run(args, store) {
    const forms = FORMS.filter((form) => args.has(form));
    if (forms.length > 1) throw new UsageError(`use either --${forms[0]} or --${forms[1]}`);
    const last = args.count("last");
    if (last === 0) throw new UsageError("--last takes a number of prompts, 1 or more");

    const session = await sessionToShow(store, args.allWords.filter(Boolean));
    const all = await store.part(Conversations).outline(session, { withUndone: true });
    if (all.length === 0) {
      const cause = isReadable(session) ? "it has no messages of its own" : "its transcript is gone";
      throw new UserError(`nothing to show of ${session.hash}: ${cause}`);
    }
    if (args.has("html") && Deno.stdout.isTerminal()) {
      throw new UsageError(`send the page to a file: xmarks show ${session.hash} --html > ${session.hash}.html`);
    }

    const { chosen, remark } = lastTurns(all, last);
    const origins = (await store.part(Conversations).originsOf(session)).map(({ hash }) => hash).join(", ");
    const remarks = [origins && cleanLine(`forked from ${origins}, where the earlier messages are`), remark];
    const view = await viewOf(args, store, session, remarks.filter(Boolean));
    const parts = rendered(view, store.part(Conversations).detailed(session, chosen, detailsWanted(args)));
    if (!args.has("json")) return await page((await parts.next()).value, parts);
    for await (const part of parts) print(part);
  },
};

async function sessionToShow(store: Store, words: string[]): Promise<Session> {
  if (words.length === 0) return await latestHere(store);
  if (words.length === 1 && await namesSession(store, words[0])) return await resolveSession(store, words[0]);
  const { matches } = await bestForWords(store, words, { limit: MATCHES_TRIED, passages: 0 });
  const best = matches.map(({ session }) => session).find(isReadable) ?? matches[0]?.session;
  if (!best) throw new UserError(`no session matches "${words.join(" ")}"; xl lists them`);
  return best;
}

function isReadable({ transcript, kept }: Session): boolean {
  return Boolean(transcript || kept);
}

/** The latest session of this directory, or else of its repository. A scripted run counts only if there is no other. */
async function latestHere(store: Store): Promise<Session> {
  const latestOf = (sessions: Session[]): Session | undefined => {
    const readable = sessions.filter(isReadable);
    return readable.findLast(({ headless }) => !headless) ?? readable.at(-1);
  };
  const repository = findRepository(workingDir());
  const latest = latestOf(await sessionsHere(store)) ??
    (repository && latestOf(await store.sessions({ dirs: await store.part(Repositories).worktreesOf(repository) })));
  if (!latest) throw new UserError("no session ran in this directory; give a hash or some words, or see xl");
  return latest;
}

/** The steps from the `count`th prompt before the end. Undone prompts come along without counting. */
function lastTurns(steps: StepMark[], count: number = Infinity): { chosen: StepMark[]; remark: string } {
  const prompts = steps.filter(({ kind, undone }) => kind === "prompt" && !undone);
  if (prompts.length <= count) return { chosen: steps, remark: "" };
  const chosen = steps.slice(steps.indexOf(prompts.at(-count)!));
  return { chosen, remark: `showing last ${count} of ${prompts.length} prompts` };
}

function detailsWanted(args: Args): DetailQuery {
  const output = args.has("full") ? "whole" : args.has("output") || args.has("html") ? "shortened" : undefined;
  return { output, diffs: args.has("diff") || args.has("html") };
}

async function viewOf(args: Args, store: Store, session: Session, remarks: string[]): Promise<ConversationView> {
  if (args.has("json")) return jsonView(session);
  const usage = (await store.part(Usage).ofSessions([session])).get(sessionKey(session));
  if (args.has("markdown")) return markdownView(session, documentHead(store, session, remarks, usage));
  if (args.has("html")) return pageView(session, documentHead(store, session, remarks, usage));
  return textView(session, sessionDetails(store, session, usage) + (remarks.length > 0 ? `\n${footer(remarks)}` : ""));
}
