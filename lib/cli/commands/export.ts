import { exportSessions } from "../../archive/export.ts";
import { keepable } from "../../archive/present.ts";
import { UsageError, UserError } from "../../core/errors.ts";
import { query } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { resolveSession } from "../resolve.ts";
import { print } from "../view/terminal.ts";

export const command: Command = {
  operands: "HASH…",
  maxWords: Infinity,
  complete: "hash",
  about: "Write sessions, with their stars and notes, to stdout as a bundle for xmarks import. " +
    "A bundle holds the exact transcripts, with any secret in them.",
  flags: [],
  async run({ allWords: words }) {
    if (words.length === 0) throw new UsageError("give the hashes of the sessions to export; xl lists them");
    if (Deno.stdout.isTerminal()) throw new UsageError("a bundle is binary; add > FILE, or pipe it to xmarks import");
    const named = await query(
      { depth: "everything" },
      (index) => words.map((word) => keepable(index, resolveSession(index, word))),
    );
    const gone = named.find(({ transcript, kept }) => !transcript && !kept);
    if (gone) throw new UserError(`the transcript of ${gone.hash} is gone, so it cannot be exported`);
    await exportSessions([...new Map(named.map((session) => [session.id, session])).values()], print);
  },
};
