import { statOf } from "../core/files.ts";
import { asArray, asText, type JsonObject } from "../core/json.ts";
import { realPath } from "../core/paths.ts";
import type { Repository } from "../core/repository.ts";
import type { Session } from "../core/session.ts";
import { MINUTE } from "../core/time.ts";
import type { Store } from "../store/store.ts";
import { withoutSessions } from "./authors.ts";
import { Draft, draftFiles, readDraft } from "./draft.ts";
import { editedFiles, enrich } from "./enrich.ts";
import { LogFolders } from "./folders.ts";
import { askGit, type Branch, branchNamed, currentBranch } from "./git.ts";
import { turnedOnAt } from "./git_settings.ts";
import { standing } from "./log_body.ts";
import { type ListName, type LogInput, STAGES } from "./log_input.ts";
import { ownLogs } from "./logs.ts";
import { PENDING_SECTIONS, shortText } from "./plain_text.ts";
import { writeLog } from "./write_log.ts";

/** A handoff log that an ended session still owes. */
export interface PendingLog {
  /** Added to the instructions of the summary's model call. */
  instructions: string;
  /** Added to the properties of that call's JSON schema. */
  properties: JsonObject;
  /** `answer` is absent when the model is off or failed. */
  write(answer: JsonObject | undefined): Promise<void>;
}

const LOGS_ASKED = 50;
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

/** `isLate` says that the session ended a while ago, so that another branch may be checked out by now. */
export async function pendingLog(store: Store, session: Session, isLate: boolean): Promise<PendingLog | undefined> {
  const turnedOn = session.dir ? turnedOnAt(realPath(session.dir)) : undefined;
  if (!turnedOn) return undefined;
  const { repository, settings } = turnedOn;
  const folders = new LogFolders(repository, settings.inRepo);
  const branch = branchOf(session, folders, isLate);
  const draft = new Draft(folders, branch, settings);
  const logs = withoutSessions(ownLogs(folders, branch.name, LOGS_ASKED), await store.goneIds());
  const last = logs.at(-1);

  const logged = logs.findLast(({ sessions }) => sessions.includes(session.id))?.time ?? 0;
  const all = await store.conversations.steps(session, { since: logged });
  // Not every agent tells its commands which session they belong to.
  const written = all.findLastIndex(({ text, status, time }) =>
    last && last.time > time - MINUTE && status === "completed" && /xmarks\S* log write/.test(text)
  );
  const steps = all.slice(written + 1);
  const enrichments = await enrich(store, repository, draft.stubs());
  const stubs = draft.stubs(enrichments).filter((stub) => stub.session === session.id);
  const ranCommands = steps.some(({ kind }) => kind === "command");
  const touched = ranCommands ? changedFiles(repository, steps[0].time, steps.at(-1)!.time) : [];
  const files = [...new Set([...editedFiles(repository, steps), ...touched])];
  if (stubs.length + files.length === 0) return undefined;

  const pending = PENDING_SECTIONS.flatMap((name) => standing(last?.sections[name] ?? [])).slice(0, ITEMS_KEPT);
  const said = (kind: string): string[] =>
    steps.filter((step) => step.kind === kind).map(({ text }) => shortText(text, ITEM_LENGTH));
  const fromTranscript = (): LogInput => ({
    // A title says less than what the session itself wrote before.
    tldr: last?.sessions.includes(session.id) && last.tldr || shortText(session.title || "Changed files", ITEM_LENGTH),
    done: [
      ...stubs.length > 0 ? [] : said("prompt").slice(-3).map((text) => `Asked: ${text}`),
      ...said("reply").slice(-1).map((text) => `Last reply: ${text}`),
    ],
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
      await writeLog(store, draft, {
        input: { ...answer ? fromAnswer(answer) : fromTranscript(), stage, files: files.slice(0, ITEMS_KEPT) },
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
function branchOf({ id, dir, branch }: Session, folders: LogFolders, isLate: boolean): Branch {
  // The session's worktree may have been removed as it ended.
  const last = (isLate || !statOf(dir!)) && branch ? branchNamed(branch) : currentBranch(folders.repository);
  const stubs = draftFiles(folders).filter((file) => !folders.isTracked(file)).flatMap(readDraft)
    .filter(({ session }) => session === id).sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
  if (stubs.length === 0 || stubs.some((stub) => stub.branch === last.name)) return last;
  const listing = ["for-each-ref", `--no-merged=${last.ref}`, "--format=%(refname:lstrip=2)", "refs/heads"];
  const unmerged = askGit(folders.repository.root, ...listing)?.split("\n").map(branchNamed);
  return unmerged?.find(({ name }) => name === stubs.at(-1)!.branch) ?? last;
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
