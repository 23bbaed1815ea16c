import { statOf } from "../core/files.ts";
import { listOf } from "../core/front_matter.ts";
import { asArray, asText, type JsonObject } from "../core/json.ts";
import { realPath } from "../core/paths.ts";
import type { Repository } from "../core/repository.ts";
import type { Session } from "../core/session.ts";
import { MINUTE } from "../core/time.ts";
import { Conversations } from "../store/conversations.ts";
import type { Store } from "../store/store.ts";
import { Draft, draftFiles, readDraft } from "./draft.ts";
import { bulletsOf, type Stub } from "./draft_format.ts";
import { editedFiles, enrich } from "./enrich.ts";
import { LogFolders } from "./folders.ts";
import { askGit, currentBranch } from "./git.ts";
import { turnedOnAt } from "./git_settings.ts";
import { allLines, type Line, lineNamed, lineOf } from "./lines.ts";
import { isSameText, markOf } from "./log_body.ts";
import { type ListName, type LogInput, STAGES } from "./log_input.ts";
import { Outlook } from "./outlook.ts";
import { PENDING_SECTIONS, shortText } from "./plain_text.ts";
import { requestsIn, substanceOf } from "./substance.ts";
import { writeLog } from "./write_log.ts";

/** A handoff log that is still to be written for a session that has ended. */
export interface PendingLog {
  /** Added to the instructions of the summary's model call. */
  instructions: string;
  /** Added to the properties of that call's JSON schema. */
  properties: JsonObject;
  /** `answer` is absent when the model is off or failed. */
  write(answer: JsonObject | undefined): Promise<void>;
}

/** A log's field that lists the to-dos which came from the agent's own list, each by its `markOf`. */
const LISTED_FIELD = "listed_todos";
const ITEMS_KEPT = 40;
const ITEM_LENGTH = 500;

const ASKED_LISTS: Partial<Record<ListName, string>> = {
  done: "What the session achieved. Also, word for word, each earlier open item that it settled.",
  decisions: "Choices that later work must respect, each with its reason.",
  pivots: "Approaches that were given up, and why.",
  open: "New questions that are still unanswered.",
  blockers: "What newly keeps the work from going on.",
  todos: "New concrete steps that are still to do.",
  tags: "Up to five keywords.",
};

/**
 * Prepares a session's log. Undefined if logs are off or the session left nothing new to record. `isLate` says that the
 * session ended a while ago, so another branch may be checked out by now.
 */
export async function pendingLog(store: Store, session: Session, isLate: boolean): Promise<PendingLog | undefined> {
  const turnedOn = session.dir ? turnedOnAt(realPath(session.dir)) : undefined;
  if (!turnedOn) return undefined;
  const { repository, settings } = turnedOn;
  const folders = new LogFolders(repository, settings.inRepo);
  const draft = new Draft(folders, lineOfSession(session, folders, isLate), settings);
  const began = Date.now();
  const gone = await store.goneIds();
  const outlook = new Outlook(draft, { gone });
  const { logs } = outlook.own;
  const last = logs.at(-1);

  const logged = logs.findLast(({ sessions }) => sessions.includes(session.id))?.time ?? 0;
  const all = await store.part(Conversations).steps(session, { since: logged });
  // A log that the session wrote may lack its id, since not every agent passes that on. So look for the command too.
  const written = all.findLastIndex(({ text, status, time }) =>
    last && last.time > time - MINUTE && status === "completed" && /xmarks\S* log write/.test(text)
  );
  const steps = all.slice(written + 1);
  const enrichments = await enrich(store, repository, draft.stubs());
  const stubs = draft.stubs(enrichments).filter((stub) => isBy(stub, session.id));
  const ranCommands = steps.some(({ kind }) => kind === "command");
  const touched = ranCommands ? changedFiles(repository, steps[0].time, steps.at(-1)!.time) : [];
  const files = [...new Set([...editedFiles(repository, steps), ...touched])];
  const { reply, plan, answers, corrections, todos } = substanceOf(session, steps);
  if (stubs.length + files.length + plan.length === 0) return undefined;

  const pending = PENDING_SECTIONS.flatMap((name) => outlook.standing(name))
    .sort((a, b) => Number(!b.origin) - Number(!a.origin)).slice(0, ITEMS_KEPT).map(({ text }) => text);
  const wasListed = logs.filter(({ sessions }) => sessions.includes(session.id))
    .flatMap(({ fields }) => listOf(fields.get(LISTED_FIELD)));
  const ticked = pending.filter((text) =>
    wasListed.includes(markOf(text)) && !todos.some((it) => isSameText(it, text))
  );
  const fromTranscript = (): LogInput => ({
    // Prefer the summary that the session wrote itself, since it says more than a title.
    tldr: last?.sessions.includes(session.id) && last.tldr || shortText(session.title || "Changed files", ITEM_LENGTH),
    done: [
      ...stubs.length > 0 ? [] : requestsIn(steps).map((text) => `Asked: ${text}`),
      ...reply ? [`Last reply: ${reply}`] : [],
    ],
    decisions: answers,
    pivots: corrections,
    todos,
  });
  return {
    instructions: "Also fill in the handoff log from which the next session starts. Keep each item to one line, " +
      "and leave a list empty rather than guess. The earlier open items, which are material too: " +
      JSON.stringify(pending.map((text) => shortText(text, ITEM_LENGTH))),
    properties: {
      stage: { type: "string", enum: STAGES, description: "Where the work stands." },
      ...Object.fromEntries(
        Object.entries(ASKED_LISTS).map(([name, description]) => [
          name,
          { type: "array", items: { type: "string" }, description },
        ]),
      ),
    },
    async write(answer): Promise<void> {
      const stage = STAGES.find((known) => known === (answer?.stage ?? last?.stage)) ?? "implementation";
      const said = answer ? fromAnswer(answer) : fromTranscript();
      const done = [...said.done ?? [], ...ticked];
      // The branch may have moved or been renamed while the model was asked.
      await writeLog(store, new Draft(folders, lineNamed(repository, draft.branch.ref, began), settings), {
        input: { ...said, stage, plan, done, files: files.slice(0, ITEMS_KEPT) },
        records: { [LISTED_FIELD]: answer ? [] : todos.map(markOf) },
        gone,
        extends: ({ sessions }) => sessions.includes(session.id),
        enrichments,
        session: session.id,
        isAddition: true,
        isAutomatic: true,
      });
    },
  };
}

/** The branch that the session ended on, unless all of its stubs are on another that is not merged into that. */
function lineOfSession({ id, dir, branch, updated }: Session, folders: LogFolders, isLate: boolean): Line {
  const { repository } = folders;
  // The session's worktree may have been removed as it ended.
  const last = (isLate || !statOf(dir!)) && branch
    ? lineNamed(repository, branch, updated)
    : lineOf(repository, currentBranch(repository));
  const stubs = draftFiles(folders).filter((file) => !folders.isTracked(file)).flatMap(readDraft)
    .filter((stub) => isBy(stub, id)).sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
  if (stubs.length === 0 || stubs.some((stub) => last.owns(stub))) return last;
  const listing = ["for-each-ref", `--no-merged=${last.branch.ref}`, "--format=%(refname)", "refs/heads"];
  const unmerged = askGit(repository.root, ...listing)?.split("\n") ?? [];
  return allLines(repository).find((line) => unmerged.includes(line.branch.ref) && line.owns(stubs.at(-1)!)) ?? last;
}

/** Whether the session made this stub. A note that closes an item does not count: it names the item's author. */
function isBy(stub: Stub, session: string): boolean {
  return stub.session === session && bulletsOf(stub, "done").length === 0;
}

function fromAnswer(answer: JsonObject): LogInput {
  const lists = Object.keys(ASKED_LISTS).map((name) => [
    name,
    asArray(answer[name]).flatMap((item) => asText(item) ?? []).slice(0, ITEMS_KEPT)
      .map((item) => shortText(item, ITEM_LENGTH)),
  ]);
  return { ...Object.fromEntries(lists), tldr: asText(answer.summary) };
}

/** Uncommitted files that were last written in this time: commands change files without leaving an edit on record. */
function changedFiles({ root }: Repository, from: number, until: number): string[] {
  const status = askGit(root, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uall") ?? "";
  return status.split("\0").filter(Boolean).map((line) => line.slice(3)).filter((path) => {
    const written = statOf(`${root}/${path}`)?.mtime?.getTime() ?? 0;
    return written >= from && written <= until;
  });
}
