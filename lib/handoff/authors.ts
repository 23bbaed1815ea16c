// Records which session wrote each text of a log. A log also holds the user's notes and the open items of earlier
// sessions, and deleting a session must remove only that session's words.
import { type FrontMatter, listOf, textOf, yamlValue } from "../core/front_matter.ts";
import type { Stub } from "./draft_format.ts";
import type { LogFolders } from "./folders.ts";
import { comparable, markOf, parseBody, type Sections, withoutItems } from "./log_body.ts";
import { FRONT_LISTS } from "./log_input.ts";
import { type Log, logFiles, logOf, readLog } from "./logs.ts";
import { PENDING_SECTIONS } from "./plain_text.ts";

/**
 * Maps each text of a log, in `comparable` form, to the ids of the sessions that wrote it. It is empty for the user's.
 */
export type Authors = Map<string, string[]>;

/** A log's field with an item `FINGERPRINT ID…` for each text whose authors differ from the log's `agent_sessions`. */
const AUTHORS_FIELD = "item_authors";
const TEXT_LISTS = [...FRONT_LISTS, "earlier_tldr"];

function textsOf(fields: FrontMatter, sections: Sections): string[] {
  const items = Object.values(sections).flat().map(({ text }) => text);
  return [textOf(fields.get("tldr")), ...TEXT_LISTS.flatMap((name) => listOf(fields.get(name))), ...items]
    .filter(Boolean);
}

export function recordAuthors(fields: FrontMatter, body: string, authorsOf: (text: string) => string[]): void {
  const usual = String(listOf(fields.get("agent_sessions")));
  const exceptions = textsOf(fields, parseBody(body)).filter((text) => String(authorsOf(text)) !== usual)
    .map((text) => [markOf(text), ...authorsOf(text)].join(" "));
  if (exceptions.length > 0) fields.set(AUTHORS_FIELD, yamlValue([...new Set(exceptions)]));
  else fields.delete(AUTHORS_FIELD);
}

/**
 * The authors of a log's texts. Pass those of the previous log as `inherited`, because a log written by 1.0 does not
 * say which open items it carried over.
 */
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
 * Removes the words of the sessions in `gone` from the logs, which must be in the order of their numbers. A log that
 * has nothing of its own left is dropped, and an unaffected one is returned as the same object.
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

/** The logs of all branches, oldest first, without the words of the sessions in `gone`. */
export function shownLogs(folders: LogFolders, gone: Set<string>): Log[] {
  return withoutSessions(logFiles(folders.files()).map(readLog), gone)
    .sort((a, b) => a.date === b.date ? a.time - b.time : a.date < b.date ? -1 : 1);
}

export function shownStubs(stubs: Stub[], gone: Set<string>): Stub[] {
  return stubs.filter(({ session }) => !session || !gone.has(session));
}
