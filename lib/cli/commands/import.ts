import { readBundle, spool } from "../../archive/bundle.ts";
import { importSessions } from "../../archive/import.ts";
import type { Arrival } from "../../archive/intake.ts";
import { dirInClone } from "../../archive/whereabouts.ts";
import { messageOf, UsageError, UserError } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { withTilde, workingDirIfAny } from "../../core/paths.ts";
import { quotePosix } from "../../core/quote.ts";
import type { Session } from "../../core/session.ts";
import { isOnlyCopy } from "../../marks/kept/folder.ts";
import { Damage, type Pack } from "../../marks/kept/pack.ts";
import type { Command } from "../command.ts";
import { cleanLine } from "../view/clean.ts";
import { say } from "../view/terminal.ts";
import { truncate } from "../view/width.ts";

const VERBS: Record<Arrival["outcome"], string> = {
  new: "imported",
  extended: "extended",
  known: "already here:",
  split: "went on in both places:",
  waiting: "open:",
};

export const command: Command = {
  operands: "[FILE]",
  maxWords: 1,
  about: "Read a bundle from xmarks export, on stdin or in FILE. Its sessions are then listed, and xg resumes them. " +
    "No conversation is lost, and a bundle is imported whole or not at all.",
  flags: [{ name: "revive", help: "also import sessions that were deleted here" }],
  async run(args, store) {
    const [path = "-"] = args.allWords;
    if (path === "-" && Deno.stdin.isTerminal()) throw new UsageError("give a bundle: xmarks import < FILE");
    let packs: Pack[], arrivals: Arrival[];
    try {
      using file = spool(path === "-" ? Deno.stdin : Deno.openSync(path));
      packs = await readBundle(file);
      arrivals = await importSessions(store, packs, args.has("revive"));
    } catch (error) {
      const cause = `${error instanceof Damage ? "the bundle is damaged: " : ""}${messageOf(error)}`;
      throw new UserError(`nothing was imported: ${cleanLine(cause)}`);
    }
    // One look at the disk serves all of the questions below.
    await store.check("everything");
    for (const [nth, { manifest }] of packs.entries()) {
      const session = await store.session(manifest);
      const { outcome, branch } = arrivals[nth];
      const other = branch && await store.session(branch);
      if (session) say(cleanLine(report(session, VERBS[outcome])));
      if (other) say(cleanLine(report(other, "  and is now also")));
    }
  },
};

function report(session: Session, verb: string): string {
  const { hash, starred, title, dir, transcript } = session;
  const clone = dirInClone(session, [workingDirIfAny() ?? "/"]);
  const hint = statOf(dir ?? "") ? "" : `, which is not here: xg ${hash} --dir ${clone ? quotePosix(clone) : "PATH"}`;
  const pending = transcript && isOnlyCopy(session) ? "; the new part shows once it is closed and resumed" : "";
  const name = `${hash}${starred ? "*" : ""}  ${truncate(title ?? "-", 52)}`;
  return `${verb} ${name}  (${withTilde(dir ?? "-")}${hint})${pending}`;
}
