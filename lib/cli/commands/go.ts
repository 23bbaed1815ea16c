import type { Agent, Launch } from "../../agents/agent.ts";
import { requireAgent } from "../../agents/registry.ts";
import { runLaunch } from "../../agents/shared/launch.ts";
import { relocateSession, restoreEarlierCopy, restoreSession } from "../../archive/restore.ts";
import { UserError } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { absolute, realPath } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import { plural } from "../../core/text.ts";
import type { Store } from "../../store/store.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { pickSession } from "../picker/pick.ts";
import { looksLikeHash, onlySession, resolveSession } from "../resolve.ts";
import { type Handover, printableCommand, SCRIPT_WRITERS } from "../shell_script.ts";
import { cleanBlock } from "../view/clean.ts";
import { print, tell } from "../view/terminal.ts";
import { missingDirMessage } from "./go/missing_dir.ts";
import { takeoverBrief } from "./go/takeover.ts";

export const command: Command = {
  operands: "[HASH | WORD…] [-- AGENT FLAGS]",
  maxWords: Infinity,
  complete: "hash",
  about: "Change to a session's directory and resume it there, under its own account. " +
    "A session that the agent has deleted is restored from its kept copy. " +
    "Without a hash, pick the session from a list, which starts on a search for the words.",
  flags: [
    { name: "dir", value: "PATH", complete: "dir", help: "resume in this directory, now and from now on" },
    { name: "with", value: "AGENT", complete: "agent", help: "continue in another agent, from a masked brief" },
    { name: "restore", help: "first put back the earlier copy that the present transcript superseded" },
    { name: "print", help: "show the command instead of running it" },
    { name: "shell", value: "KIND" },
  ],
  async run(args, store) {
    const other = args.has("with") ? requireAgent(args.text("with")!) : undefined;
    const movedTo = chosenDir(args);
    const chosen = await chosenSession(store, args.words);
    if (!chosen) return 1;
    const session = await store.withHomeVariable(movedTo ? { ...chosen, dir: movedTo, moved: true } : chosen);
    const { id, hash } = session;
    // The agent may have recorded the name in another Unicode form than the disk has.
    const dir = session.dir &&
      [session.dir, session.dir.normalize("NFD"), session.dir.normalize("NFC")].find((path) =>
        statOf(path)?.isDirectory
      );
    if (id.startsWith("-")) throw new UserError(`cannot resume "${id}": the agent would read that id as a flag`);
    if (!dir) {
      throw new UserError(await missingDirMessage(store, session));
    }
    const moves = movedTo !== undefined && !args.has("print");
    if (moves) await relocateSession(store, session);

    const launch = other ? await takeOver(store, other, session, args.rest) : await resume(store, session, args);
    if (moves) {
      await store.changeRow(
        session,
        (row) => ({ ...row, moved_to: dir, moved_from: chosen.recordedDir ?? chosen.dir }),
      );
    }
    if (!launch) tell(`xg: the transcript of ${hash} is gone, so it cannot be resumed`);
    return await handOver(args, { dir, launch, exitCode: launch ? 0 : 1 });
  },
};

function chosenDir(args: Args): string | undefined {
  const typed = args.text("dir");
  if (typed === undefined) return undefined;
  if (typed && statOf(absolute(typed))?.isDirectory) return realPath(absolute(typed));
  throw new UserError(`--dir takes a directory that exists, not "${typed}"`);
}

/** Undefined if the user leaves the picker without a choice. */
async function chosenSession(store: Store, words: string[]): Promise<Session | undefined> {
  const [word] = words;
  if (words.length === 1) {
    if (looksLikeHash(word)) return await resolveSession(store, word);
    const named = await store.sessionsNamed(word);
    if (named.length > 0) return onlySession(named, word);
  }
  const key = await pickSession(store, words);
  return key === undefined ? undefined : await resolveSession(store, key);
}

/** Restores the session first, if it must. Undefined if nothing is left of it. */
async function resume(store: Store, session: Session, args: Args): Promise<Launch | undefined> {
  const { hash, kept, tool } = session;
  let { transcript } = session;
  if (!transcript && !kept && !args.has("restore")) return undefined;
  if (args.has("print")) {
    if (!transcript) tell(`xg: ${hash} is only in the archive; xg without --print restores it first`);
  } else if (kept || args.has("restore")) {
    const restored = await (args.has("restore") ? restoreEarlierCopy : restoreSession)(store, session);
    if (restored.written > 0) tell(`xg: restored ${plural(restored.written, "file")} of ${hash} from its kept copy`);
    transcript ??= restored.transcript;
  }
  if (transcript && !args.has("print")) {
    transcript = await requireAgent(tool).prepareResume?.({ ...session, transcript }) ?? transcript;
  }
  return requireAgent(tool).resume({ ...session, transcript }, args.rest);
}

async function takeOver(store: Store, agent: Agent, session: Session, flags: string[]): Promise<Launch> {
  if (!agent.start) throw new UserError(`${agent.label} cannot be started with a prompt`);
  const brief = await takeoverBrief(store, session);
  if (!brief) throw new UserError(`the transcript of ${session.hash} is gone, so there is nothing to continue from`);
  const launch = agent.start(cleanBlock(brief), flags);
  // Within one agent, the text stays with the account that it came from.
  return agent.name === session.tool ? { ...launch, env: agent.resume(session, []).env } : launch;
}

async function handOver(args: Args, handover: Handover): Promise<number> {
  const { dir, launch, exitCode = 0 } = handover;
  const writeScript = SCRIPT_WRITERS[args.text("shell") ?? ""];
  if (args.has("print")) print(printableCommand(handover, args.text("shell")));
  else if (writeScript) {
    print(writeScript(handover));
    return RUN_SCRIPT;
  } else if (launch) return await runLaunch(launch, dir);
  return exitCode;
}

/** Tells the caller that stdout holds a script to run rather than text to show. */
const RUN_SCRIPT = 99;
