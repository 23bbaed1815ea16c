import { mayCommit } from "../agents/events.ts";
import { isWithin, realPath } from "../core/paths.ts";
import { type Repository, worktreesOf } from "../core/repository.ts";
import { MINUTE } from "../core/time.ts";
import { Conversations } from "../store/conversations.ts";
import type { Store } from "../store/store.ts";
import type { Step } from "../store/types.ts";
import type { Enrichments } from "./draft.ts";
import { bulletsOf, keyOf, labelled, type Stub } from "./draft_format.ts";
import { IN_REPO_FOLDER } from "./folders.ts";
import { filesOfCommit } from "./git.ts";
import { plainText, shortText } from "./plain_text.ts";

const PROMPT_LENGTH = 200;
const FILES_NAMED = 20;
const SESSIONS_ASKED = 20;
/** How long a command may take to commit, with the checks that run first. */
const COMMIT_TIME = 10 * MINUTE;

/** For each commit that an agent session made: that session, what it was asked, and the files. */
export async function enrich(store: Store, repository: Repository, stubs: Stub[]): Promise<Enrichments> {
  const enrichments: Enrichments = new Map();
  const bare = stubs.filter((stub) => stub.sha && stub.time && bulletsOf(stub, "session").length === 0);
  if (bare.length === 0) return enrichments;
  const since = Math.min(...bare.map(({ time }) => time!)) - COMMIT_TIME;
  const commands = [];
  for (const session of await store.sessions({ dirs: worktreesOf(repository), since, limit: SESSIONS_ASKED })) {
    const steps = await store.part(Conversations).steps(session, { kinds: ["command"], since });
    commands.push(...steps.filter(isCommit).map((step) => ({ session, step })));
  }

  for (const stub of bare) {
    const maker = commands.find(({ session: { id }, step }) => id === (stub.session ?? id) && made(step, stub));
    const session = maker?.session ?? (stub.session ? (await store.sessionsWithIds([stub.session]))[0] : undefined);
    if (!session) continue;
    const until = maker?.step.time ?? stub.time! + 999;
    const steps = await store.part(Conversations).steps(session, { kinds: ["prompt", "edit", "command"], until });
    // A git command at the very end is the one that made this commit.
    const work = steps.slice(steps.slice(0, -1).findLastIndex(isCommit) + 1);
    const promptBefore = (time: number): string[] =>
      steps.filter((step) => step.kind === "prompt" && step.time <= time).slice(-1).map(({ text }) => text);
    // The last prompt is often just "commit that". The one before the first edit says what the work was for.
    const firstEdit = work.find(({ kind }) => kind === "edit");
    const prompts = new Set([...promptBefore(firstEdit?.time ?? until), ...promptBefore(until)]);
    const files = [...new Set([...editedFiles(repository, work), ...filesOfCommit(repository, stub.sha!)])];
    const named = [...files.slice(0, FILES_NAMED), ...files.length > FILES_NAMED ? ["…"] : []];
    enrichments.set(keyOf(stub), {
      session: session.id,
      bullets: [
        labelled("session", plainText(session.hash)),
        ...[...prompts].map((prompt) => labelled("prompt", shortText(prompt, PROMPT_LENGTH))),
        ...files.length > 0 ? [labelled("files", plainText(named.join(", ")))] : [],
      ],
    });
  }
  return enrichments;
}

function isCommit({ kind, text, status }: Step): boolean {
  return kind === "command" && status !== "failed" && mayCommit(text);
}

/** Whether a command made the stub's commit. A quiet commit prints no id, so then its subject and time are compared. */
function made({ commits, text, time }: Step, { sha, subject, time: committed }: Stub): boolean {
  if (commits?.split(" ").some((id) => id.startsWith(sha!) || sha!.startsWith(id))) return true;
  return !commits && Math.abs(time - committed!) < COMMIT_TIME && text.includes(subject);
}

/** The repository's files that the steps edited, relative to their worktree. */
export function editedFiles(repository: Repository, steps: Step[]): string[] {
  const roots = worktreesOf(repository).sort((a, b) => b.length - a.length);
  const paths = new Set(steps.filter(({ kind }) => kind === "edit").map(({ text }) => text));
  return [...paths].map(realPath).flatMap((path) => {
    const root = roots.find((root) => isWithin(path, root));
    return root && !isWithin(path, `${root}/${IN_REPO_FOLDER}`) ? path.slice(root.length + 1) : [];
  });
}
