import type { Agent, Launch } from "../../agents/agent.ts";
import { requireAgent } from "../../agents/registry.ts";
import { runLaunch } from "../../agents/shared/launch.ts";
import { UserError } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { absolute, realPath } from "../../core/paths.ts";
import { plural } from "../../core/text.ts";
import { type Session, sessionsNamed } from "../../index/query/sessions.ts";
import { rowFor } from "../../index/session_row.ts";
import { updateRow } from "../../marks/rows.ts";
import { query } from "../../store/store.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { looksLikeHash } from "../looks_like_hash.ts";
import { lookUpSession, onlySession } from "../resolve.ts";
import { type Handover, printableCommand, SCRIPT_WRITERS } from "../shell_script.ts";
import { cleanBlock } from "../view/clean.ts";
import { print, tell } from "../view/terminal.ts";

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
    { name: "print", help: "show the command instead of running it" },
    { name: "shell", value: "KIND" },
  ],
  async run(args) {
    const other = args.has("with") ? requireAgent(args.text("with")!) : undefined;
    const movedTo = chosenDir(args);
    const chosen = await chosenSession(args.words);
    if (!chosen) return 1;
    const session = movedTo ? { ...chosen, dir: movedTo, moved: true } : chosen;
    const { id, hash, dir } = session;
    if (id.startsWith("-")) throw new UserError(`cannot resume "${id}": the agent would read that id as a flag`);
    if (!dir || !statOf(dir)?.isDirectory) {
      throw new UserError(await (await import("./go/missing_dir.ts")).missingDirMessage(session));
    }
    const moves = movedTo !== undefined && !args.has("print");
    if (moves) await relocate(session);

    const launch = other ? await takeOver(other, session, args.rest) : await resume(session, args);
    if (moves) await rememberDir(session, chosen.recordedDir ?? chosen.dir);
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
async function chosenSession(words: string[]): Promise<Session | undefined> {
  const [word] = words;
  if (words.length === 1) {
    if (looksLikeHash(word)) return await lookUpSession(word);
    const named = await query({ depth: "ids", about: [word] }, (index) => sessionsNamed(index, word));
    if (named.length > 0) return onlySession(named, word);
  }
  const id = await (await import("../picker/pick.ts")).pickSession(words);
  return id === undefined ? undefined : await lookUpSession(id);
}

async function relocate(session: Session): Promise<void> {
  const { relocateSession } = await import("../../archive/restore.ts");
  await relocateSession({ ...session, transcripts: session.transcript ? [session.transcript] : [], subagentFiles: [] });
}

async function rememberDir(session: Session, recorded: string | undefined): Promise<void> {
  await updateRow(session.id, (row) => ({ ...row ?? rowFor(session), moved_to: session.dir, moved_from: recorded }));
}

/** Restores the session first, if it must. Undefined if nothing is left of it. */
async function resume(session: Session, args: Args): Promise<Launch | undefined> {
  const { hash, kept, tool } = session;
  let { transcript } = session;
  if (!transcript && !kept) return undefined;
  if (args.has("print")) {
    if (!transcript) tell(`xg: ${hash} is only in the archive; xg without --print restores it first`);
  } else if (kept) {
    const restored = await (await import("../../archive/restore.ts")).restoreSession(session);
    if (restored.written > 0) tell(`xg: restored ${plural(restored.written, "file")} of ${hash} from its kept copy`);
    transcript ??= restored.transcript;
  }
  return requireAgent(tool).resume({ ...session, transcript }, args.rest);
}

async function takeOver(agent: Agent, session: Session, flags: string[]): Promise<Launch> {
  if (!agent.start) throw new UserError(`${agent.label} cannot be started with a prompt`);
  const brief = await (await import("./go/takeover.ts")).takeoverBrief(session);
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
