import { readBundle, spool } from "../../archive/bundle.ts";
import { type Arrival, importSessions } from "../../archive/import.ts";
import { keepable } from "../../archive/present.ts";
import { messageOf, UsageError, UserError } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { withTilde } from "../../core/paths.ts";
import { type Session, sessionsById } from "../../index/query/sessions.ts";
import { Damage } from "../../marks/kept/pack.ts";
import { query } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { cleanLine } from "../view/clean.ts";
import { print } from "../view/terminal.ts";
import { truncate } from "../view/width.ts";

const VERBS: Record<Arrival, string> = { new: "imported", extended: "extended", known: "already here:" };

export const command: Command = {
  operands: "[FILE]",
  maxWords: 1,
  complete: "file",
  about: "Read a bundle from xmarks export, on stdin or in FILE. Its sessions are then listed, and xg resumes them. " +
    "Nothing is overwritten, and a bundle is imported whole or not at all.",
  flags: [{ name: "revive", help: "also import sessions that were deleted here with xd" }],
  async run(args) {
    const [path = "-"] = args.allWords;
    if (path === "-" && Deno.stdin.isTerminal()) throw new UsageError("give a bundle: xmarks import < FILE");
    let arrivals: Map<string, Arrival>;
    try {
      using file = spool(path === "-" ? Deno.stdin : Deno.openSync(path));
      const packs = readBundle(file);
      const ids = packs.map(({ manifest }) => manifest.id);
      const local = await query({ depth: "everything" }, (index) =>
        // A session that only a log tells of has nothing to merge with.
        [...sessionsById(index, ids).values()].filter(({ transcript, kept, prompts }) => transcript || kept || prompts)
          .map((session) => keepable(index, session)));
      arrivals = await importSessions(packs, new Map(local.map((each) => [each.id, each])), args.has("revive"));
    } catch (error) {
      const cause = `${error instanceof Damage ? "the bundle is damaged: " : ""}${messageOf(error)}`;
      throw new UserError(`nothing was imported: ${cleanLine(cause)}`);
    }
    const sessions = await query({ depth: "ids" }, (index) => sessionsById(index, arrivals.keys()));
    for (const [id, session] of sessions) print(`${cleanLine(report(session, arrivals.get(id)!))}\n`);
  },
};

function report({ hash, starred, title, dir, transcript }: Session, arrival: Arrival): string {
  const hint = statOf(dir ?? "") ? "" : `, which is not here: xg ${hash} --dir PATH`;
  const pending = arrival === "extended" && transcript ? "; the new part shows after xg" : "";
  const name = `${hash}${starred ? "*" : ""}  ${truncate(title ?? "-", 52)}`;
  return `${VERBS[arrival]} ${name}  (${withTilde(dir ?? "-")}${hint})${pending}`;
}
