import { UsageError, UserError } from "../../../core/errors.ts";
import { type Session, sessionKey } from "../../../core/session.ts";
import { OpenSessions } from "../../../store/open_sessions.ts";
import type { Store } from "../../../store/store.ts";
import type { Filter } from "../../../store/types.ts";
import type { Args } from "../../args.ts";
import { filterOf, TRACE_FLAGS } from "../../filters.ts";
import { onlySession, resolveSession } from "../../resolve.ts";
import { namesSession } from "../../session_words.ts";
import { tracedSessions } from "../../traces.ts";
import { passingFilter } from "../list/open.ts";

/** The session that the command line means. Undefined if the user leaves the picker without a choice. */
export async function chosenSession(store: Store, args: Args): Promise<Session | undefined> {
  const [word, ...more] = args.words;
  if (args.has("waiting")) return await longestWaiting(store, args);
  if (word !== undefined && more.length === 0) {
    if (word === "-") return await latestClosed(store, args);
    const isName = await namesSession(store, word);
    const named = isName ? await store.sessionsNamed(word) : [];
    if (named.length > 0) return onlySession(named, word);
    const unwritten = (await store.part(OpenSessions).list()).find(({ hash, id }) => hash === word || id === word);
    if (unwritten || isName) return unwritten ?? await resolveSession(store, word);
  }
  const { pickSession } = await import("lib/cli/picker/pick.ts");
  const key = await pickSession(store, args);
  return key === undefined ? undefined : await resolveSession(store, key);
}

/** The filters on the command line. Here, `--dir` is not one. */
export async function narrowing(store: Store, args: Args): Promise<Filter> {
  const filter = await filterOf(args, store, { withDir: false });
  if (TRACE_FLAGS.some(({ name }) => args.has(name))) filter.keys = await tracedSessions(args, store, filter);
  return filter;
}

async function longestWaiting(store: Store, args: Args): Promise<Session> {
  if (args.words.length > 0) throw new UsageError("--waiting takes no hash or words");
  const [first] = await passingFilter(store, await store.part(OpenSessions).list(), await narrowing(store, args));
  if (first && store.part(OpenSessions).stateOf(first)?.state === "waiting") return first;
  throw new UserError("no session is waiting");
}

async function latestClosed(store: Store, args: Args): Promise<Session> {
  const latest = (await store.sessions(await narrowing(store, args))).findLast((session) =>
    (!session.headless || args.has("headless")) && (session.transcript || session.kept) &&
    !store.part(OpenSessions).has(session)
  );
  if (latest) return await resolveSession(store, sessionKey(latest));
  throw new UserError("there is no closed session to resume");
}
