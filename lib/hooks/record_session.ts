import type { Agent, Route } from "../agents/agent.ts";
import type { HookEvent } from "../agents/hook_event.ts";
import { homeVariableText } from "../agents/shared/homes.ts";
import { newReading } from "../agents/source.ts";
import { unlessForbidden } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { findRepository, identityOfRepository } from "../core/repository.ts";
import { formatLocal } from "../core/time.ts";
import { homeVariableFields, IN_PROGRESS, promptSummary, readRow, type SessionRow, updateRow } from "../marks/rows.ts";
import type { Store } from "../store/store.ts";

/** A larger transcript could outlast the hook's time; the background job counts its prompts instead. */
const COUNTED_AT_ONCE_BYTES = 8 * 1024 * 1024;

/** What a transcript tells of its prompts. `count` is absent when only the index can tell. */
interface Prompts {
  count?: number;
  first?: string;
  dir?: string;
}

/** The row with what every hook knows. The session's directory stays the first one seen. */
function seenRow(agent: Agent, event: HookEvent, route: Route | undefined, row: SessionRow | undefined): SessionRow {
  const repository = row?.repository ? undefined : unlessForbidden(() => findRepository(row?.dir || event.dir));
  return {
    date: formatLocal(Date.now()),
    session_id: event.session,
    dir: event.dir,
    home: event.home,
    tool: agent.name,
    reason: null,
    summary: null,
    starred: false,
    note: null,
    ...repository && { repository: identityOfRepository(repository), worktree: repository.root },
    ...row,
    headless: (event.headless && (!row || row.headless)) || undefined,
    // A resume under another key need not have sent anything there, so the first route stands.
    route: row?.route ?? route?.fingerprint,
    // The client may have gone by the time that its last hook runs.
    route_obstacle: route?.obstacle ?? row?.route_obstacle,
    ...homeVariableFields(homeVariableText(agent.homes), event.home),
  };
}

/** Notes that an ended session is open again, so that a crash now can be told from its earlier exit. */
export async function recordStart(agent: Agent, event: HookEvent & { kind: "start" }): Promise<void> {
  const session = { tool: agent.name, id: event.session };
  const isClosed = (row: SessionRow | undefined): boolean => !!row && row.reason !== IN_PROGRESS && !row.reopened;
  if (event.fresh || !isClosed(readRow(session))) return;
  const route = await agent.asking?.route(event, true);
  await updateRow(
    session,
    (row) =>
      isClosed(row) ? { ...seenRow(agent, event, route, row), headless: row!.headless, reopened: true } : undefined,
  );
}

/** Opens the row at the first prompt. Hooks run in parallel, so this may come after the end, which must stand. */
export async function recordPrompt(agent: Agent, event: HookEvent & { kind: "prompt" }): Promise<void> {
  const session = { tool: agent.name, id: event.session };
  if (readRow(session)?.reason) return;
  const route = await agent.asking?.route(event, true);
  await updateRow(session, (row) => {
    if (row?.reason) return undefined;
    const summary = row?.summary || promptSummary(event.prompt);
    return { ...seenRow(agent, event, route, row), reason: IN_PROGRESS, summary, prompts: row?.prompts || 1 };
  });
}

export async function recordEnd(store: Store, agent: Agent, event: HookEvent & { kind: "end" }): Promise<void> {
  const { count, first, dir } = await promptsOf(store, agent, event);
  const route = await agent.asking?.route(event, true);
  await updateRow({ tool: agent.name, id: event.session }, (row) => {
    if (!row && count === 0) return undefined;
    const ended = seenRow(agent, event, route, row);
    return {
      ...ended,
      date: formatLocal(Date.now()),
      dir: dir ?? ended.dir,
      reason: event.reason,
      summary: ended.summary_source || !first ? ended.summary : promptSummary(first),
      prompts: count || ended.prompts,
      reopened: undefined,
    };
  });
}

async function promptsOf(store: Store, agent: Agent, { session, transcript, home }: HookEvent): Promise<Prompts> {
  const size = transcript ? statOf(transcript)?.size : undefined;
  if (!transcript || size === undefined) return { count: 0 };
  if (size > COUNTED_AT_ONCE_BYTES) return {};
  let count = 0;
  let first: string | undefined;
  let hasUndone = false;
  const reading = newReading({ path: transcript, kind: "file", session }, home, (event) => {
    if (event.kind === "undo" || (event.kind === "prompt" && event.undone)) hasUndone = true;
    if (event.kind !== "prompt") return;
    count++;
    first ??= event.gist ?? event.text;
  });
  await agent.read(reading);
  const { dir, forkedFrom, replacesFrom } = reading.facts;
  if (!forkedFrom && !replacesFrom && !hasUndone) return { count, first, dir };

  // Which prompts are a fork's own, or survive a rewind, shows only beside the other files.
  const known = await store.session({ tool: agent.name, id: session });
  return known?.transcript ? { count: known.prompts, first: known.firstPrompt, dir } : { count, first, dir };
}
