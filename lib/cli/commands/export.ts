import { canBeKept } from "../../agents/registry.ts";
import { exportSessions } from "../../archive/export.ts";
import { UsageError, UserError } from "../../core/errors.ts";
import { type Session, sessionKey } from "../../core/session.ts";
import { plural } from "../../core/text.ts";
import type { Store } from "../../store/store.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { filterOf } from "../filters.ts";
import { resolveSession } from "../resolve.ts";
import { print, tell } from "../view/terminal.ts";
import { sessionFlags } from "./sync/flags.ts";

export const command: Command = {
  operands: "[HASH…]",
  maxWords: Infinity,
  about: "Write sessions, with their stars and notes, to stdout as a bundle for xmarks import. " +
    "Name them, or choose them with filters. Secrets are masked, and the sessions can still be resumed.",
  flags: [{ name: "exact", help: "mask nothing; for your own machines" }, ...sessionFlags()],
  async run(args, store) {
    const words = args.allWords;
    const isFiltered = sessionFlags().some(({ name }) => args.has(name));
    if (words.length === 0 && !isFiltered) {
      throw new UsageError("give the hashes of the sessions to export, or a filter such as -s or --since 1w");
    }
    if (Deno.stdout.isTerminal()) throw new UsageError("a bundle is binary; add > FILE, or pipe it to xmarks import");
    const named = await Promise.all(words.map((word) => resolveSession(store, word)));
    const gone = named.find(({ transcript, kept }) => !transcript && !kept);
    if (gone) throw new UserError(`the transcript of ${gone.hash} is gone, so it cannot be exported`);
    const distinct = [...new Map(named.map((session) => [sessionKey(session), session])).values()];
    const sessions = isFiltered ? await filtered(store, args, distinct) : distinct;
    const masked = await exportSessions(store, sessions, args.has("exact"), print);
    if (masked > 0) {
      tell(`xmarks export: masked ${plural(masked, "secret")}; --exact keeps them, for your own machines`);
    }
  },
};

/** The sessions that pass the filters, among the named ones if there are any. Those without a conversation stay out. */
async function filtered(store: Store, args: Args, named: Session[]): Promise<Session[]> {
  const keys = new Set(named.map(sessionKey));
  const passing = (await store.sessions(await filterOf(args, store), "everything"))
    .filter((session) => keys.size === 0 || keys.has(sessionKey(session)));
  const sessions = passing.filter(({ tool, transcript, kept }) => (transcript || kept) && canBeKept(tool));
  if (sessions.length === 0) throw new UserError("no session that can be exported passes these filters");
  if (sessions.length < passing.length) {
    store.warn(
      `left out ${plural(passing.length - sessions.length, "session")} whose transcript is gone or cannot be moved`,
    );
  }
  return sessions;
}
