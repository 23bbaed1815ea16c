import { AGENTS } from "../../agents/registry.ts";
import { withTilde } from "../../core/paths.ts";
import type { Pattern } from "../../core/pattern.ts";
import { setting } from "../../core/settings.ts";
import { plural } from "../../core/text.ts";
import { formatLocal } from "../../core/time.ts";
import { countSessions, listSessions, type Session } from "../../index/query/sessions.ts";
import { textsAbout } from "../../index/titles.ts";
import { query } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { FILTER_FLAGS, filterOf, lastRows, patternOf } from "../filters.ts";
import { jsonLine } from "../view/clean.ts";
import { sessionDetails, sessionJson, sessionTable } from "../view/session_view.ts";
import { capRemark, footer } from "../view/table.ts";
import { page, print, tell } from "../view/terminal.ts";

export const command: Command = {
  operands: "[WORD…]",
  maxWords: Infinity,
  about: "List the last 20 sessions, oldest first. Words must all occur in a session's title, note, summary, " +
    "directory, branch or id; they lift the cap, as do -a, -s, --file, --commit and --interrupted.",
  flags: [
    { name: "long", short: "l", aliases: ["full"], help: "show each session in full, newest first" },
    { name: "all", short: "a", help: "show all sessions, scripted runs too" },
    { name: "file", value: "PATH", complete: "file", help: "only sessions that edited PATH, or a file below it" },
    { name: "commit", value: "REV", help: "only sessions that made this commit, or one in this range" },
    { name: "interrupted", help: "only sessions that a crash, reboot or dropped connection ended" },
    ...FILTER_FLAGS,
  ],
  async run(args) {
    const pattern = await patternOf(args);
    const isTraced = args.has("file") || args.has("commit");
    const narrow = isTraced || args.has("interrupted") ? (await import("../traces.ts")).narrowing(args) : undefined;
    const showsAll = args.has("all") || args.has("starred") || pattern !== undefined || isTraced;
    const limit = args.count("limit") ?? (showsAll || narrow ? undefined : setting("list.limit") ?? 20);
    const hideHeadless = !showsAll && !args.has("headless") && !args.has("session");

    const depth = isTraced ? "everything" : "sessions";
    const { sessions, total, hidden, isEmpty } = await query({ depth }, (index) => {
      const filter = filterOf(args, index);
      if (narrow) filter.ids = narrow(index, filter);
      const counts = countSessions(index, filter);
      const hidden = hideHeadless ? counts.headless : 0;
      const found = pattern && matching(listSessions(index, filter), pattern);
      const sessions = found ? lastRows(found, limit) : listSessions(index, { ...filter, hideHeadless, limit });
      const isEmpty = counts.total === 0 && countSessions(index).total === 0;
      return { sessions, total: found?.length ?? counts.total - hidden, hidden, isEmpty };
    });

    if (isEmpty) return tell(whereItLooked());
    if (args.has("reverse") !== args.has("long")) sessions.reverse();
    if (args.has("json")) return print(sessions.map((session) => jsonLine(sessionJson(session))).join(""));
    const notes = footer([
      capRemark(sessions.length, total, "-a for all"),
      hidden > 0 && `${plural(hidden, "scripted run")} hidden (--headless)`,
    ]);
    const long = args.has("long") && [...sessions.map(sessionDetails), ...notes ? [notes] : []].join("\n");
    await page(long === false ? sessionTable(sessions) + notes : long);
  },
};

function matching(sessions: Session[], pattern: Pattern): Session[] {
  const matches = pattern.test(sessions.map((session) => {
    const { id, tool, home, dir, branch, reason } = session;
    const date = session.updated ? formatLocal(session.updated) : session.oddDate;
    return [...textsAbout(session), id, tool, home, dir, branch, reason, date].filter(Boolean).join("\n");
  }));
  return sessions.filter((_, at) => matches[at]);
}

function whereItLooked(): string {
  const places = AGENTS.map((agent) =>
    `\n  ${agent.label}: ${[...new Set(agent.homes([]))].map(withTilde).join(", ")}`
  );
  return `xl: no sessions yet. Looked in:${places.join("")}\n` +
    "Set XMARKS_CONFIG_DIRS or XMARKS_CODEX_HOMES if yours are elsewhere.";
}
