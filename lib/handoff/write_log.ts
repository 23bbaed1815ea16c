import type { Context } from "../core/context.ts";
import { UserError } from "../core/errors.ts";
import { writeAtomic } from "../core/files.ts";
import { formatFrontMatter, type FrontMatter, listOf, textOf, yamlValue } from "../core/front_matter.ts";
import { basename } from "../core/paths.ts";
import { DAY, formatLocal } from "../core/time.ts";
import { MERGED_FIELD } from "./ancestry.ts";
import { type Authors, authorsIn, recordAuthors } from "./authors.ts";
import type { Draft, Enrichments } from "./draft.ts";
import { bulletsOf, describeStub, keyOf, type Stub } from "./draft_format.ts";
import { tipOf } from "./git.ts";
import { authorsOf, REPEATED_FIELD } from "./items.ts";
import type { Line, Place } from "./lines.ts";
import { comparable, extendBody, formatBody, markOf } from "./log_body.ts";
import { FRONT_LISTS, type LogInput } from "./log_input.ts";
import { type Log, logFilesNamedAfter, ownLogs } from "./logs.ts";
import { logName } from "./names.ts";
import { isIn, sectionsOf, settlePending, withoutRemarks } from "./new_sections.ts";
import { Outlook } from "./outlook.ts";
import { PENDING_SECTIONS, plainText } from "./plain_text.ts";
import { noteWrite } from "./writes.ts";

export interface LogRequest {
  input: LogInput;
  /** Whether to extend the branch's last log, if it is from today. */
  extends(log: Log): boolean;
  enrichments?: Enrichments;
  /** The id of the agent session that the log is from. */
  session?: string;
  /** The input lists only what is new, so an open item that it leaves out stays open. */
  isAddition: boolean;
  /** The log is written without being asked for, so other sessions' recent stubs stay in the draft. */
  isAutomatic?: boolean;
  /** The ids of deleted sessions, whose words must not be carried over. */
  gone: Set<string>;
  /** Further items to add to lists in the front matter, by the field's name. */
  records?: Record<string, string[]>;
}

/** Writes or extends a log, then clears the stubs that went into it. */
export function writeLog(
  context: Context,
  draft: Draft,
  request: LogRequest,
): Promise<{ path: string; isNew: boolean }> {
  const { folders, branch, line } = draft;
  const { session, isAutomatic, gone } = request;
  return folders.change((folder) => {
    const now = Date.now();
    const [date, clock] = formatLocal(now).split(" ");
    const [last] = ownLogs(folders, line, 1);
    const outlook = new Outlook(draft, { gone });
    const input = withoutRemarks(request.input, outlook.items);
    const extended = last?.date === date && last.folder === folder && request.extends(last) ? last : undefined;
    const missing = extended ? [] : (["stage", "tldr"] as const).filter((name) => !input[name]);
    if (missing.length > 0) throw new UserError(`nothing was written: a new log needs "${missing.join('" and "')}"`);

    const stubs = draft.stubs(request.enrichments);
    // A recent stub is left for its own session's log. After a day, that session has probably crashed.
    const isOthers = (stub: Stub): boolean => (stub.session ?? session) !== session && (stub.time ?? 0) > now - DAY;
    const used = stubs.filter((stub) => !isAutomatic || !isOthers(stub) || bulletsOf(stub, "done").length > 0);
    const sections = sectionsOf(input, used);
    const closed = used.flatMap((stub) => bulletsOf(stub, "done"));
    settlePending(sections, outlook, closed, request, !extended);
    const repeated = outlook.items.filter(({ origin, section, text }) => origin && isIn(sections[section], text));

    const numbers = logFilesNamedAfter(folders, line).map(({ number }) => number);
    const number = extended?.number ?? Math.max(0, ...numbers) + 1;
    const fields: FrontMatter = new Map(
      extended?.fields ?? [
        ["session", ` ${number}`],
        ["branch", yamlValue(branch.name)],
        ["date", ` ${date}`],
        ["project", yamlValue(plainText(basename(folders.repository.mainRoot)))],
      ],
    );
    const authors = authorsAfter(last, extended !== undefined, used);
    for (const item of repeated) authors.set(comparable(item.text), authorsOf(item));
    fillFields(fields, input, {
      agent_sessions: session ? [session] : [],
      stubs: used.map(keyOf),
      [REPEATED_FIELD]: repeated.map(({ text }) => markOf(text)),
      [MERGED_FIELD]: outlook.mergedLogs,
      ...request.records,
    });
    if (extended) noteWrite(extended, fields);
    recordPlace(fields, line, [...last ? [last] : [], ...stubs].at(-1));
    fields.set("written", yamlValue(new Date(now).toISOString()));
    const body = extended
      ? extendBody(extended.body, sections, clock)
      : `\n# Session ${number} — ${date} (${plainText(branch.exact)})\n${formatBody(sections)}`;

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
  // A commit without a session or notes is in git anyway, so it may be erased with the log's own session.
  const ofStubs = stubs.filter(({ session, bullets }) => session || bullets.length > 0).flatMap((stub) =>
    [...describeStub(stub), ...bulletsOf(stub, "decision")]
      .map((text): [string, string[]] => [comparable(plainText(text)), stub.session ? [stub.session] : []])
  );
  const pending = new Set(
    PENDING_SECTIONS.flatMap((name) => last?.sections[name] ?? []).map(({ text }) => comparable(text)),
  );
  return new Map([...ofStubs, ...[...last ? authorsIn(last) : []].filter(([text]) => isExtended || pending.has(text))]);
}

/**
 * Records where the log was written. If the branch was deleted as the session ended, `earlier`, the place of its last
 * log or stub, is used.
 */
function recordPlace(fields: FrontMatter, line: Line, earlier: Place | undefined): void {
  const head = tipOf(line.repository, line.branch.ref);
  const { branchId = line.id, anchor } = head || !earlier ? line.place() : earlier;
  fields.set("git_branch", yamlValue(line.branch.exact));
  fields.set("branch_id", yamlValue(branchId));
  fields.set("head", yamlValue(head ?? "0"));
  if (anchor) fields.set("own_commit", yamlValue(anchor));
  else fields.delete("own_commit");
}

/** Sets the stage and summary, and adds to the lists. Known fields are rewritten, which repairs any sloppy YAML. */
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
