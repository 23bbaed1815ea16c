import { readBundle, spool } from "../../archive/bundle.ts";
import { type Arrival, importSessions } from "../../archive/import.ts";
import { messageOf, UsageError, UserError } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { withTilde } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import { Damage, type Pack } from "../../marks/kept/pack.ts";
import type { Command } from "../command.ts";
import { cleanLine } from "../view/clean.ts";
import { say } from "../view/terminal.ts";
import { truncate } from "../view/width.ts";

const VERBS: Record<Arrival, string> = { new: "imported", extended: "extended", known: "already here:" };

export const command: Command = {
  operands: "[FILE]",
  maxWords: 1,
  complete: "file",
  about: "Read a bundle from xmarks export, on stdin or in FILE. Its sessions are then listed, and xg resumes them. " +
    "Nothing is overwritten, and a bundle is imported whole or not at all.",
  flags: [{ name: "revive", help: "also import sessions that were deleted here" }],
  async run(args, store) {
    const [path = "-"] = args.allWords;
    if (path === "-" && Deno.stdin.isTerminal()) throw new UsageError("give a bundle: xmarks import < FILE");
    let packs: Pack[], arrivals: Arrival[];
    try {
      using file = spool(path === "-" ? Deno.stdin : Deno.openSync(path));
      packs = readBundle(file);
      arrivals = await importSessions(store, packs, args.has("revive"));
    } catch (error) {
      const cause = `${error instanceof Damage ? "the bundle is damaged: " : ""}${messageOf(error)}`;
      throw new UserError(`nothing was imported: ${cleanLine(cause)}`);
    }
    for (const [nth, { manifest }] of packs.entries()) {
      const session = await store.session(manifest);
      if (session) say(cleanLine(report(session, arrivals[nth])));
    }
  },
};

function report({ hash, starred, title, dir, transcript }: Session, arrival: Arrival): string {
  const hint = statOf(dir ?? "") ? "" : `, which is not here: xg ${hash} --dir PATH`;
  const pending = arrival === "extended" && transcript ? "; the new part shows after xg" : "";
  const name = `${hash}${starred ? "*" : ""}  ${truncate(title ?? "-", 52)}`;
  return `${VERBS[arrival]} ${name}  (${withTilde(dir ?? "-")}${hint})${pending}`;
}
