import { exportSessions } from "../../archive/export.ts";
import { UsageError, UserError } from "../../core/errors.ts";
import { sessionKey } from "../../core/session.ts";
import { plural } from "../../core/text.ts";
import type { Command } from "../command.ts";
import { resolveSession } from "../resolve.ts";
import { print, tell } from "../view/terminal.ts";

export const command: Command = {
  operands: "HASH…",
  maxWords: Infinity,
  complete: "hash",
  about: "Write sessions, with their stars and notes, to stdout as a bundle for xmarks import. " +
    "Secrets are masked, and the sessions can still be resumed.",
  flags: [{ name: "exact", help: "mask nothing; for your own machines" }],
  async run(args, store) {
    const words = args.allWords;
    if (words.length === 0) throw new UsageError("give the hashes of the sessions to export; xl lists them");
    if (Deno.stdout.isTerminal()) throw new UsageError("a bundle is binary; add > FILE, or pipe it to xmarks import");
    const named = await Promise.all(words.map((word) => resolveSession(store, word)));
    const gone = named.find(({ transcript, kept }) => !transcript && !kept);
    if (gone) throw new UserError(`the transcript of ${gone.hash} is gone, so it cannot be exported`);
    const sessions = [...new Map(named.map((session) => [sessionKey(session), session])).values()];
    const masked = await exportSessions(store, sessions, args.has("exact"), print);
    if (masked > 0) {
      tell(`xmarks export: masked ${plural(masked, "secret")}; --exact keeps them, for your own machines`);
    }
  },
};
