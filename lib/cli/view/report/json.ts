import type { JsonObject } from "../../../core/json.ts";
import type { LastingSection } from "../../../handoff/plain_text.ts";
import type { ProjectReport, ReportedSession } from "../../../report/report.ts";
import { modelsOf, totalsOf } from "../../../report/totals.ts";
import type { Filter } from "../../../store/types.ts";
import { formatTime } from "../age.ts";
import { timeAndTokensJson } from "../usage_view.ts";
import { projectNames, reportedTitle } from "./outline.ts";

/** One object for each project. */
export function reportJson(reports: ProjectReport[], { since, until }: Filter): JsonObject[] {
  const names = projectNames(reports);
  return reports.map(({ path, sessions, items }, at) => {
    const listOf = (wanted: LastingSection): JsonObject[] =>
      items.filter(({ section }) => section === wanted).map(({ text, time, branch, sessions }) => {
        return { text, ts: formatTime(time), branch: branch || null, session_ids: sessions };
      });
    return {
      project: names[at],
      dir: path || null,
      since: formatTime(since),
      until: formatTime(until),
      ...timeAndTokensJson(totalsOf(sessions.flatMap(({ slices }) => slices))),
      sessions: sessions.map(sessionJson),
      decisions: listOf("decisions"),
      todos: listOf("todos"),
      questions: listOf("open"),
      blockers: listOf("blockers"),
    };
  });
}

function sessionJson(reported: ReportedSession): JsonObject {
  const { session, slices, summary, commits } = reported;
  const totals = totalsOf(slices);
  return {
    session_id: session.id,
    hash: session.hash,
    tool: session.tool,
    dir: session.dir ?? null,
    branch: session.branch ?? null,
    headless: session.headless === true,
    title: reportedTitle(reported) ?? null,
    summary: summary ?? null,
    first: formatTime(slices[0].first),
    last: formatTime(slices.reduce((latest, { last }) => Math.max(latest, last), 0)),
    prompts: totals.prompts,
    commands: totals.commands,
    model: modelsOf(slices)[0] ?? null,
    ...timeAndTokensJson(totals),
    commits: commits.map(({ id = null, subject = null, time }) => ({ id, subject, ts: formatTime(time) })),
  };
}
