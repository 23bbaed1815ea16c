import type { Context } from "../core/context.ts";
import { UserError } from "../core/errors.ts";
import { writeAtomic } from "../core/files.ts";
import { formatFrontMatter, type FrontMatter, listOf, textOf, yamlValue } from "../core/front_matter.ts";
import { basename } from "../core/paths.ts";
import { DAY, formatLocal } from "../core/time.ts";
import { type Authors, authorsIn, recordAuthors } from "./authors.ts";
import type { Draft, Enrichments } from "./draft.ts";
import { bulletsOf, describeStub, keyOf, type Stub } from "./draft_format.ts";
import { tipOf } from "./git.ts";
import {
  comparable,
  emptySections,
  extendBody,
  formatBody,
  isSameText,
  type Item,
  itemOf,
  type Sections,
  standing,
} from "./log_body.ts";
import { FRONT_LISTS, type LogInput } from "./log_input.ts";
import { type Log, logFiles, ownLogs } from "./logs.ts";
import { logName } from "./names.ts";
import { PENDING_SECTIONS, plainText, SECTIONS } from "./plain_text.ts";

export interface LogRequest {
  input: LogInput;
  /** Whether to extend the branch's last log, if it is from today. */
  extends(log: Log): boolean;
  enrichments?: Enrichments;
  /** The id of the agent session that the log is from. */
  session?: string;
  /** The input has only what is new, so no open item is dropped by omission. */
  isAddition: boolean;
  /** Written without being asked: it leaves other sessions' stubs alone. */
  isAutomatic?: boolean;
}

/** Writes or extends a log, then clears the stubs that went into it. */
export function writeLog(
  context: Context,
  draft: Draft,
  request: LogRequest,
): Promise<{ path: string; isNew: boolean }> {
  const { folders, branch } = draft;
  const { input, session, isAutomatic } = request;
  return folders.change((folder) => {
    const now = Date.now();
    const [date, clock] = formatLocal(now).split(" ");
    const [last] = ownLogs(folders, branch.name, 1);
    const extended = last?.date === date && last.folder === folder && request.extends(last) ? last : undefined;
    const missing = extended ? [] : (["stage", "tldr"] as const).filter((name) => !input[name]);
    if (missing.length > 0) throw new UserError(`nothing was written: a new log needs "${missing.join('" and "')}"`);

    const stubs = draft.stubs(request.enrichments);
    // Another session may still write its own log, but after a day it has more likely crashed.
    const isOthers = (stub: Stub): boolean => (stub.session ?? session) !== session && (stub.time ?? 0) > now - DAY;
    const used = stubs.filter((stub) => !isAutomatic || !isOthers(stub));
    const sections = sectionsOf(input, used);
    if (last) settlePending(sections, last, request, !extended);

    const number = extended?.number ?? (logFiles(folders.files(), branch.name).at(-1)?.number ?? 0) + 1;
    const fields: FrontMatter = extended?.fields ?? new Map([
      ["session", ` ${number}`],
      ["branch", yamlValue(branch.name)],
      ["date", ` ${date}`],
      ["project", yamlValue(plainText(basename(folders.repository.mainRoot)))],
    ]);
    const authors = authorsAfter(last, extended !== undefined, used);
    fillFields(fields, input, { agent_sessions: session ? [session] : [], stubs: used.map(keyOf) });
    fields.set("written", yamlValue(new Date(now).toISOString()));
    fields.set("head", yamlValue(tipOf(folders.repository, branch.ref) ?? "0"));
    const body = extended
      ? extendBody(extended.body, sections, clock)
      : `\n# Session ${number} — ${date} (${branch.name})\n${formatBody(sections)}`;

    recordAuthors(fields, body, (text) => authors.get(comparable(text)) ?? (session ? [session] : []));

    const path = extended?.path ?? folders.pathForWriting(folder, logName(branch.name, number, date));
    writeAtomic(path, formatFrontMatter(fields) + body);
    try {
      draft.save(folder, stubs.filter((stub) => !used.includes(stub)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      context.warn(error.message);
    }
    return { path, isNew: !extended };
  });
}

/** The authors of the texts that a log takes over: from the last log, and from stubs that others made. */
function authorsAfter(last: Log | undefined, isExtended: boolean, stubs: Stub[]): Authors {
  // A bare commit says nothing that git does not, so it may go when the log's own session is deleted.
  const ofStubs = stubs.filter(({ session, bullets }) => session || bullets.length > 0).flatMap((stub) =>
    [...describeStub(stub), ...bulletsOf(stub, "decision")]
      .map((text): [string, string[]] => [comparable(plainText(text)), stub.session ? [stub.session] : []])
  );
  const pending = new Set(
    PENDING_SECTIONS.flatMap((name) => last?.sections[name] ?? []).map(({ text }) => comparable(text)),
  );
  return new Map([...ofStubs, ...[...last ? authorsIn(last) : []].filter(([text]) => isExtended || pending.has(text))]);
}

function sectionsOf(input: LogInput, stubs: Stub[]): Sections {
  const fromDraft: Partial<Record<keyof Sections, string[]>> = {
    done: stubs.flatMap(describeStub),
    decisions: stubs.flatMap((stub) => bulletsOf(stub, "decision")),
    files: stubs.flatMap((stub) => bulletsOf(stub, "files")).flatMap((list) => list.split(", "))
      .filter((path) => path !== "…" && !input.files?.some((given) => given.split(/[\s`:]+/).includes(path))),
  };
  const sections = emptySections();
  for (const name of SECTIONS) {
    const given = (input[name] ?? (name === "decisions" && input.decisions_summary || [])).map((text) =>
      itemOf(plainText(text).replace(/^- /, ""))
    );
    // In the list of what was done, a tick only repeats that.
    const items = [
      ...given.map((item) => name === "done" ? { ...item, isClosed: false } : item),
      ...(fromDraft[name] ?? []).map((text) => ({ text: plainText(text), isClosed: false }))
        .filter(({ text }) => !given.some((item) => isSameText(item.text, text))),
    ];
    sections[name] = [
      ...new Map(items.filter(({ text }) => text).map((item) => [comparable(item.text), item])).values(),
    ];
  }
  return sections;
}

/** Closes the last log's open items that are now listed as done, and in a new log carries the others over. */
function settlePending(sections: Sections, last: Log, { input, isAddition }: LogRequest, isNew: boolean): void {
  for (const name of PENDING_SECTIONS) {
    const isIn = (items: Item[], text: string): boolean => items.some((item) => isSameText(item.text, text));
    for (const text of standing(last.sections[name]).map(plainText)) {
      if (isIn(sections[name], text)) continue;
      const isClosed = isIn(sections.done, text);
      if (isClosed || (isNew && (isAddition || !input[name]))) sections[name].push({ text, isClosed });
    }
  }
}

/** Sets stage and summary, and adds to the lists. Known fields are written anew, which repairs loose ones. */
function fillFields(fields: FrontMatter, input: LogInput, records: Record<string, string[]>): void {
  const earlier = textOf(fields.get("tldr"));
  const tldr = plainText(input.tldr ?? earlier);
  fields.set("stage", yamlValue(input.stage ?? plainText(textOf(fields.get("stage")))));
  fields.set("tldr", yamlValue(tldr));
  const lists = {
    ...Object.fromEntries(FRONT_LISTS.map((name) => [name, input[name] ?? []])),
    earlier_tldr: plainText(earlier) === tldr ? [] : [earlier],
    ...records,
  };
  for (const [name, added] of Object.entries(lists)) {
    const items = [...new Set([...listOf(fields.get(name)), ...added].map(plainText).filter(Boolean))];
    if (items.length > 0) fields.set(name, yamlValue(items));
  }
}
