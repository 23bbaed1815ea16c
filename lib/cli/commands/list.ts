import { AGENTS } from "../../agents/registry.ts";
import { homesInScope } from "../../agents/shared/homes.ts";
import { countExpiringSoon } from "../../archive/policy.ts";
import { UsageError } from "../../core/errors.ts";
import { withTilde } from "../../core/paths.ts";
import { GRACE_DAYS, sessionKey } from "../../core/session.ts";
import { plural } from "../../core/text.ts";
import { OpenSessions } from "../../store/open_sessions.ts";
import type { Store } from "../../store/store.ts";
import { Usage } from "../../store/usage.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { FILTER_FLAGS, filterOf, lastRows, patternOf, TRACE_FLAGS } from "../filters.ts";
import { tracedSessions } from "../traces.ts";
import { listedJson, sessionDetails, sessionTable } from "../view/session_view.ts";
import { capRemark, footer } from "../view/table.ts";
import { page, print, printJson, tell } from "../view/terminal.ts";
import { listOpen } from "./list/open.ts";
import { watchOpen } from "./list/watch.ts";

export const command: Command = {
  operands: "[WORD…]",
  maxWords: Infinity,
  about: "List the last 20 sessions, oldest first. Words must all occur in a session's title, note, summary, " +
    "directory, branch or id; they lift the cap, as do -a, -s, --file, --commit and --interrupted.",
  flags: [
    { name: "long", short: "l", aliases: ["full"], help: "show each session in full, newest first" },
    { name: "all", short: "a", help: "show all sessions, scripted runs too" },
    { name: "open", help: "only open sessions, with what each is doing; those that wait come first" },
    { name: "watch", help: "keep --open current, and ring the bell when a session starts to wait" },
    ...TRACE_FLAGS,
    { name: "interrupted", help: "only sessions that a crash, reboot or dropped connection ended" },
    { name: "deleted", help: "only sessions whose transcript you deleted, which xs HASH can still rescue" },
    ...FILTER_FLAGS,
  ],
  async run(args, store) {
    if (args.has("open") || args.has("watch")) return await showOpen(args, store);
    const pattern = await patternOf(args);
    const isTraced = args.has("file") || args.has("commit");
    const isNarrowed = isTraced || args.has("interrupted");
    const showsAll = args.has("all") || args.has("starred") || args.has("deleted") || pattern !== undefined || isTraced;
    const limit = args.count("limit") ?? (showsAll || isNarrowed ? undefined : store.settings.get("list.limit") ?? 20);
    const hideHeadless = !showsAll && !args.has("headless") && !args.has("session");

    const filter = { ...await filterOf(args, store), removed: args.has("deleted") };
    if (isNarrowed) filter.keys = await tracedSessions(args, store, filter);
    const counts = await store.countSessions(filter);
    const hidden = hideHeadless ? counts.headless : 0;
    const found = await store.sessions({ ...filter, pattern, hideHeadless, limit: pattern ? undefined : limit });
    const sessions = lastRows(found, limit);
    if (counts.total === 0 && !filter.removed && (await store.countSessions()).total === 0) {
      return tell([whereItLooked(store), ...await cautions(store)].filter(Boolean).join("\n"));
    }

    if (args.has("reverse") !== args.has("long")) sessions.reverse();
    const capNote = capRemark(sessions.length, pattern ? found.length : counts.total - hidden, "-a for all");
    const usage = args.has("json") || args.has("long") ? await store.part(Usage).ofSessions(sessions) : undefined;
    if (args.has("json")) {
      return printJson(
        sessions.map((session) => listedJson(store, session, usage?.get(sessionKey(session)))),
        !args.has("limit") && capNote && `xl: ${capNote}`,
      );
    }
    const notes = footer([
      capNote,
      hidden > 0 && `${plural(hidden, "scripted run")} hidden (--headless)`,
      ...filter.removed
        ? [`each is erased ${GRACE_DAYS} days after it was deleted; xs HASH rescues it`]
        : await cautions(store),
    ]);
    if (sessions.length === 0 && !capNote) {
      tell(`xl: no session matches${pattern ? ` "${args.allWords.join(" ")}"; xf searches what was said` : ""}`);
      return print(notes);
    }
    const long = args.has("long") &&
      [
        ...sessions.map((session) => sessionDetails(store, session, usage?.get(sessionKey(session)))),
        ...notes ? [notes] : [],
      ];
    await page(long ? long.join("\n") : sessionTable(store, sessions) + notes);
  },
};

async function showOpen(args: Args, store: Store): Promise<void> {
  if (args.has("deleted") || args.has("interrupted")) {
    throw new UsageError("an open session is not deleted or interrupted");
  }
  if (args.has("watch")) return await watchOpen(args);
  const { text } = await listOpen(args, store);
  if (args.has("json")) print(text);
  else if (text) await page(text);
  else tell(`xl: no ${(await store.part(OpenSessions).list()).length > 0 ? "matching " : ""}session is open`);
}

/** Warnings about sessions that may be lost unless the user acts. */
async function cautions(store: Store): Promise<(string | false)[]> {
  const [expiring, { length: unreadable }] = [await countExpiringSoon(store), await store.unreadableSessions()];
  return [
    expiring > 0 &&
    `${plural(expiring, "session")} ${expiring === 1 ? "expires" : "expire"} within a week (xmarks setup keeps them)`,
    unreadable > 0 && `${plural(unreadable, "transcript")} in an unknown format (xmarks doctor)`,
  ];
}

function whereItLooked({ settings }: Store): string {
  const places = AGENTS.map((agent) =>
    `\n  ${agent.label}: ${homesInScope(agent, settings, []).map(withTilde).join(", ")}`
  );
  return `xl: no sessions yet. Looked in:${places.join("")}\n` +
    "Set XMARKS_CONFIG_DIRS or XMARKS_CODEX_HOMES if yours are elsewhere.";
}
