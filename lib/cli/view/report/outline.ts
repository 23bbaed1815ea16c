// What the text and the Markdown of a report both say.
import { daysFrom } from "../../../core/dates/days.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { plural } from "../../../core/text.ts";
import { formatLocal } from "../../../core/time.ts";
import type { LastingSection } from "../../../handoff/plain_text.ts";
import type { ReportedItem } from "../../../report/items.ts";
import type { ProjectReport, ReportedSession } from "../../../report/report.ts";
import { totalsOf } from "../../../report/totals.ts";
import type { Filter } from "../../../store/types.ts";
import { formatDay } from "../age.ts";
import { cleanLine } from "../clean.ts";
import { dirLabels } from "../names.ts";
import { formatDuration } from "../usage_view.ts";
import { gistOf, shortened } from "./gist.ts";

/** All texts are single lines that are safe for a terminal. */
export interface Outline {
  heading: string;
  figures: string;
  projects: OutlinedProject[];
}

export interface OutlinedProject {
  name: string;
  figures: string;
  sessions: OutlinedSession[];
  /** Says how many scripted runs are left out. */
  remark?: string;
  lists: [heading: string, items: string[]][];
}

export interface OutlinedSession {
  hash: string;
  title: string;
  /** Its agent, branch and active time. */
  facts: string[];
  summary?: string;
  commits: { id?: string; subject: string }[];
}

const HEADINGS: Record<LastingSection, string> = {
  decisions: "Decisions",
  todos: "To do",
  open: "Open questions",
  blockers: "Blockers",
};
/** A title is often a whole first prompt. */
const TITLE_LENGTH = 100;
/** More scripted runs than this in one project are automation, and would bury the rest. */
const FEW_SCRIPTED_RUNS = 3;

export function outlineOf(reports: ProjectReport[], range: Filter, showsAllScripted: boolean): Outline {
  const names = projectNames(reports);
  const projects = reports.map(({ sessions, items }, at): OutlinedProject => {
    const routine = sessions.filter(({ session, commits }) => session.headless && !session.starred && !commits.length);
    const folded = new Set(showsAllScripted || routine.length <= FEW_SCRIPTED_RUNS ? [] : routine);
    const isMixed = new Set(items.map(({ branch }) => branch)).size > 1;
    const itemText = ({ text, branch }: ReportedItem): string =>
      cleanLine(inOwnWords(text) + (isMixed && branch ? ` (${branch})` : ""));
    const lists = Object.entries(HEADINGS).map(([name, heading]): [string, string[]] => {
      return [heading, items.filter(({ section }) => section === name).map(itemText)];
    });
    return {
      name: names[at],
      figures: figuresOf(sessions),
      sessions: sessions.filter((session) => !folded.has(session)).map(outlinedSession),
      remark: folded.size > 0 ? `${plural(folded.size, "scripted run")} without a commit` : undefined,
      lists: lists.filter(([, texts]) => texts.length > 0),
    };
  });
  return { heading: rangeText(range), figures: figuresOf(reports.flatMap(({ sessions }) => sessions)), projects };
}

export function projectNames(reports: ProjectReport[]): string[] {
  return dirLabels(reports.map(({ path }) => path || "elsewhere"), Infinity, true);
}

/** Drops "The user answered" from an item. That is written for a model, but the report's reader is the user. */
function inOwnWords(text: string): string {
  return text.replace(/^The user answered: /, "").replace(" The user answered: ", " → ");
}

/** The session's title, masked. Reports get shared, and the Store does not mask notes and names. */
export function reportedTitle({ session }: ReportedSession): string | undefined {
  return session.title && maskSecrets(session.title);
}

function outlinedSession(reported: ReportedSession): OutlinedSession {
  const { session: { hash, tool, branch }, slices, summary, commits } = reported;
  const { active } = totalsOf(slices);
  const title = shortened(cleanLine(reportedTitle(reported) ?? "(no title)"), TITLE_LENGTH);
  const told = summary && gistOf(summary);
  return {
    hash,
    title,
    facts: [tool, branch ?? [], active >= 1000 ? formatDuration(active) : []].flat().map(cleanLine),
    summary: told === title ? undefined : told,
    commits: commits.map(({ id, subject }) => ({ id, subject: cleanLine(subject ?? "(subject unknown)") })),
  };
}

function figuresOf(sessions: ReportedSession[]): string {
  const { active } = totalsOf(sessions.flatMap(({ slices }) => slices));
  const commits = sessions.flatMap(({ commits }) => commits).length;
  return [
    sessions.length > 0 && plural(sessions.length, "session"),
    commits > 0 && plural(commits, "commit"),
    active >= 1000 && `${formatDuration(active)} active`,
  ].filter(Boolean).join(", ");
}

/** `Since Fri Jan 1`, `Mon Dec 28 to Wed Dec 30 14:00`, or one day. */
export function rangeText({ since = 0, until }: Filter): string {
  const moment = (time: number, edge: number): string =>
    formatDay(time) +
    (daysFrom(new Date(edge), 0).start.getTime() === edge ? "" : formatLocal(time).slice(-" HH:MM".length));
  const start = moment(since, since);
  if (until === undefined) return `Since ${start}`;
  return [...new Set([start, moment(until, until + 1)])].join(" to ");
}
