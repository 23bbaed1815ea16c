import type { Agent } from "../agents/agent.ts";
import type { HookEvent } from "../agents/hook_event.ts";
import type { Request } from "../agents/open_signs.ts";
import { startBackgroundJob } from "../core/detach.ts";
import { attempt, logFailure } from "../core/failure_log.ts";
import { writeAll } from "../core/files.ts";
import { isAbsolute, realPath } from "../core/paths.ts";
import { brief } from "../handoff/brief.ts";
import { currentDraft } from "../handoff/draft.ts";
import { turnedOnAt } from "../handoff/git_settings.ts";
import { isDeleted } from "../marks/deletions.ts";
import { noteHookTime } from "../marks/hook_times.ts";
import { notePending } from "../marks/pending.ts";
import { Store } from "../store/store.ts";
import { recordEnd, recordPrompt, recordStart } from "./record_session.ts";
import { recordRequest, recordState } from "./record_state.ts";

/** What the hook does at once when a session starts, gets a prompt or ends. */
export function handleSessionEvent(agent: Agent, event: HookEvent): Promise<void> {
  return withStore((store) => recordEvent(store, agent, event));
}

/** For a session that has asked the user something. */
export function handleRequest(agent: Agent, request: Request & { session: string }): Promise<void> {
  return withStore((store) => recordRequest(store, agent, request));
}

async function withStore(work: (store: Store) => Promise<void>): Promise<void> {
  using store = new Store();
  await attempt("hook", () => work(store));
  for (const warning of store.takeWarnings()) logFailure("warning", warning);
}

async function recordEvent(store: Store, agent: Agent, event: HookEvent): Promise<void> {
  const session = { tool: agent.name, id: event.session };
  await store.upgrade();
  await attempt("state", () => recordState(agent, event));
  if (event.kind === "prompt") await attempt("prompt", () => recordPrompt(agent, event));
  else if (event.kind === "start") {
    await attempt("start", () => recordStart(agent, event));
    if (event.fresh) await attempt("brief", () => injectBrief(store, agent, event));
    startBackgroundJob("start", session);
  } else if (event.kind === "end") {
    // A container or a shutdown may kill the job. The next one then finds this.
    await attempt("end", () => isDeleted(session) || notePending({ work: "end", ...session, since: Date.now() }));
    await attempt("end", () => recordEnd(store, agent, event));
    startBackgroundJob("end", session);
  }
  noteHookTime(event.home);
}

async function injectBrief(store: Store, agent: Agent, { dir, session }: HookEvent): Promise<void> {
  const turnedOn = isAbsolute(dir) ? turnedOnAt(realPath(dir)) : undefined;
  if (!turnedOn) return;
  const text = await brief(store, currentDraft(turnedOn.repository, turnedOn.settings), { askers: [session] });
  if (text) writeAll(Deno.stdout, `${agent.hooks!.inject(text)}\n`);
}
