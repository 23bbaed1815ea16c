// Whose words a log holds. It mixes its own session's with notes of the user's and with open items of earlier
// sessions, and when a session is deleted, only that session's words may go.
import { type FrontMatter, listOf, textOf, yamlValue } from "../core/front_matter.ts";
import type { Stub } from "./draft_format.ts";
import type { LogFolders } from "./folders.ts";
import { comparable, markOf, parseBody, type Sections, withoutItems } from "./log_body.ts";
import { FRONT_LISTS } from "./log_input.ts";
import { type Log, logFiles, logOf, readLog } from "./logs.ts";
import { PENDING_SECTIONS } from "./plain_text.ts";

/** For each text of a log, in comparable form, the ids of the sessions that wrote it. The user's have none. */
export type Authors = Map<string, string[]>;

/** Lists `FINGERPRINT ID…` for each text that is not by the log's only session. */
const AUTHORS_FIELD = "item_authors";
const TEXT_LISTS = [...FRONT_LISTS, "earlier_tldr"];

function textsOf(fields: FrontMatter, sections: Sections): string[] {
  const items = Object.values(sections).flat().map(({ text }) => text);
  return [textOf(fields.get("tldr")), ...TEXT_LISTS.flatMap((name) => listOf(fields.get(name))), ...items].filter(
    Boolean,
  );
}

export function recordAuthors(fields: FrontMatter, body: string, authorsOf: (text: string) => string[]): void {
  const usual = String(listOf(fields.get("agent_sessions")));
  const exceptions = textsOf(fields, parseBody(body)).filter((text) => String(authorsOf(text)) !== usual)
    .map((text) => [markOf(text), ...authorsOf(text)].join(" "));
  if (exceptions.length > 0) fields.set(AUTHORS_FIELD, yamlValue([...new Set(exceptions)]));
  else fields.delete(AUTHORS_FIELD);
}

/** `inherited` are the authors of the log before. A log of 1.0 does not say which open items it took over. */
export function authorsIn({ fields, sections, sessions }: Log, inherited: Authors = new Map()): Authors {
  const recorded = new Map(
    listOf(fields.get(AUTHORS_FIELD)).map((line) => line.split(" ")).map(([mark, ...ids]) => [mark, ids]),
  );
  const pending = new Set(PENDING_SECTIONS.flatMap((name) => sections[name]).map(({ text }) => text));
  return new Map(
    textsOf(fields, sections).map((text) => {
      const earlier = pending.has(text) ? inherited.get(comparable(text)) : undefined;
      return [comparable(text), recorded.get(markOf(text)) ?? earlier ?? sessions];
    }),
  );
}

/**
 * The logs, given in the order of their numbers, as they are without the words of the sessions in `gone`.
 * A log that keeps nothing of its own is left out, and one that loses nothing is returned as it is.
 */
export function withoutSessions(logs: Log[], gone: Set<string>): Log[] {
  if (gone.size === 0) return logs;
  // A commit's line names its session by hash.
  const isGoneHash = (hash: string): boolean => [...gone].some((id) => id.startsWith(hash) || id.endsWith(hash));
  const before = new Map<string, Authors>();
  return logs.flatMap((log) => {
    if (!log.head) return [log];
    const inherited = before.get(log.branch);
    const authors = authorsIn(log, inherited);
    before.set(log.branch, authors);
    const goes = (text: string): boolean => {
      const hash = /\w, session ([\w-]{6,})\)/.exec(text)?.[1];
      return authors.get(comparable(text))?.some((id) => gone.has(id)) || (hash !== undefined && isGoneHash(hash));
    };
    const sessions = log.sessions.filter((id) => !gone.has(id));
    if (sessions.length === log.sessions.length && !textsOf(log.fields, log.sections).some(goes)) return [log];

    const fields = new Map(log.fields);
    const summaries = [...listOf(fields.get("earlier_tldr")), textOf(fields.get("tldr"))].filter((text) => !goes(text));
    fields.set("tldr", yamlValue(summaries.pop() ?? ""));
    const lists = Object.fromEntries(
      FRONT_LISTS.map((name) => [name, listOf(fields.get(name)).filter((text) => !goes(text))]),
    );
    for (const [name, items] of Object.entries({ ...lists, earlier_tldr: summaries, agent_sessions: sessions })) {
      if (items.length > 0) fields.set(name, yamlValue(items));
      else fields.delete(name);
    }
    const rest = logOf(log, fields, withoutItems(log.body, goes));
    recordAuthors(fields, rest.body, (text) => authors.get(comparable(text)) ?? []);
    const hasOwnItems = Object.values(rest.sections).flat().some(({ text }) => !inherited?.has(comparable(text)));
    return sessions.length > 0 || hasOwnItems || textOf(fields.get("tldr")) ? [rest] : [];
  });
}

/** Every branch's logs as people may see them, oldest first. */
export function shownLogs(folders: LogFolders, gone: Set<string>): Log[] {
  return withoutSessions(logFiles(folders.files()).map(readLog), gone)
    .sort((a, b) => a.date === b.date ? a.time - b.time : a.date < b.date ? -1 : 1);
}

export function shownStubs(stubs: Stub[], gone: Set<string>): Stub[] {
  return stubs.filter(({ session }) => !session || !gone.has(session));
}
