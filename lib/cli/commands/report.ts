import { UsageError } from "../../core/errors.ts";
import { gatherReport, lastWorkingDay, type ProjectReport } from "../../report/report.ts";
import { activeTime } from "../../report/totals.ts";
import type { Store } from "../../store/store.ts";
import type { Filter } from "../../store/types.ts";
import { Usage } from "../../store/usage.ts";
import type { Command } from "../command.ts";
import { filterFlagsWith, TRACE_FLAGS } from "../filters.ts";
import { formatDay } from "../view/age.ts";
import { reportJson } from "../view/report/json.ts";
import { reportMarkdown } from "../view/report/markdown.ts";
import { outlineOf, rangeText } from "../view/report/outline.ts";
import { reportText } from "../view/report/text.ts";
import { page, print, printJson, tell } from "../view/terminal.ts";
import { filterWithWords } from "../word_filter.ts";

export const command: Command = {
  operands: "[WORD…]",
  maxWords: Infinity,
  about: "Tell what was done since the last working day, by repository: sessions, commits, decisions, and open " +
    "to-dos and blockers. It calls no model. Words choose sessions as in xl.",
  flags: [
    { name: "markdown", help: "print Markdown, ready to paste" },
    ...TRACE_FLAGS,
    ...filterFlagsWith({
      headless: "list every scripted run, also where there are many",
      limit: "only the last N sessions",
      reverse: "put the most active repository last",
      json: "print one JSON object per repository",
    }),
  ],
  async run(args, store) {
    if (args.has("json") && args.has("markdown")) throw new UsageError("use either --json or --markdown");
    const filter = await filterWithWords(args, store);
    filter.since ??= await usualStart(store, filter, args.has("session"));
    const reports = mostActiveFirst(await gatherReport(store, filter, args.count("limit")));
    if (args.has("reverse")) reports.reverse();
    if (args.has("json")) return printJson(reportJson(reports, filter), false);
    if (reports.length === 0) return tell(await nothingHappened(store, filter));
    const outline = outlineOf(reports, filter, args.has("headless"));
    if (args.has("markdown")) print(reportMarkdown(outline));
    else await page(reportText(outline));
  },
};

/** The default for `--since`: the last working day, or the session's start if one session is named. */
async function usualStart(store: Store, filter: Filter, namesSession: boolean): Promise<number> {
  const [first] = namesSession ? await store.part(Usage).slices(filter) : [];
  return first?.first ?? lastWorkingDay(filter.until ?? Date.now());
}

function mostActiveFirst(reports: ProjectReport[]): ProjectReport[] {
  const active = new Map(
    reports.map((report) => [report, activeTime(report.sessions.flatMap(({ slices }) => slices))]),
  );
  return reports.sort((a, b) => active.get(b)! - active.get(a)! || (a.path < b.path ? -1 : 1));
}

async function nothingHappened(store: Store, filter: Filter): Promise<string> {
  const [last] = await store.sessions({ ...filter, since: undefined, limit: 1 });
  const isEarlier = last?.updated && last.updated < filter.since!;
  const hint = isEarlier ? `; the last session was on ${formatDay(last.updated!)}, and --since reaches back` : "";
  return `xmarks report: nothing to report (${rangeText(filter).replace(/^Since/, "since")})${hint}`;
}
