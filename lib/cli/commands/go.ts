import type { Agent, Launch } from "../../agents/agent.ts";
import { loadAgent } from "../../agents/registry.ts";
import { runLaunch } from "../../agents/shared/launch.ts";
import { relocateSession, restoreEarlierCopy, restoreSession } from "../../archive/restore.ts";
import { messageOf, UsageError, UserError } from "../../core/errors.ts";
import { statOf } from "../../core/files.ts";
import { absolute, realPath } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import { plural } from "../../core/text.ts";
import { OpenSessions } from "../../store/open_sessions.ts";
import type { Store } from "../../store/store.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { PICKER_FLAGS } from "../picker/scope.ts";
import { type Handover, printableCommand, SCRIPT_WRITERS } from "../shell_script.ts";
import { cleanBlock, cleanLine } from "../view/clean.ts";
import { print, tell } from "../view/terminal.ts";
import { chosenSession, narrowing } from "./go/choose.ts";
import { interruptedSessions, reopen } from "./go/interrupted.ts";
import { dirOnThisMachine, missingDirMessage } from "./go/missing_dir.ts";
import { visit } from "./go/open_session.ts";

const ADVICE_MILLISECONDS = 2500;

export const command: Command = {
  operands: "[HASH | WORD… | -] [-- AGENT FLAGS]",
  maxWords: Infinity,
  about: "Change to a session's directory and resume it there, under its own account. " +
    "If it is open, go to its tmux pane, or say where it is and ask. " +
    "A session that the agent has deleted is restored from its kept copy. A dash stands for the latest closed one. " +
    "Without a hash, pick the session from a list, which starts on a search for the words and takes xl's filters.",
  flags: [
    { name: "waiting", help: "go to the open session that has waited longest" },
    { name: "interrupted", help: "reopen what a crash or reboot ended, one tmux window each" },
    { name: "dir", value: "PATH", complete: "dir", help: "resume in this directory, now and from now on" },
    { name: "with", value: "AGENT", complete: "agent", help: "continue in another agent, from a masked brief" },
    { name: "restore", help: "first put back the copy that the transcript superseded" },
    { name: "print", help: "show the command instead of running it" },
    { name: "shell", value: "KIND" },
    ...PICKER_FLAGS,
  ],
  async run(args, store) {
    const other = args.has("with") ? await loadAgent(args.text("with")!) : undefined;
    const movedTo = chosenDir(args);
    if (args.has("interrupted")) return await reopenInterrupted(store, args);
    const chosen = await chosenSession(store, args);
    if (!chosen) return 1;
    if (!other && !args.has("print") && store.part(OpenSessions).has(chosen)) {
      const rest = visit(store, chosen, args.rest.length > 0 || args.has("dir") || args.has("restore"));
      if (rest) return await handOver(args, rest);
    }
    return await handOver(args, await prepare(store, chosen, args, { other, movedTo }));
  },
};

async function reopenInterrupted(store: Store, args: Args): Promise<number> {
  if (args.words.length > 0 || ["waiting", "dir", "with", "restore"].some((flag) => args.has(flag))) {
    throw new UsageError("--interrupted takes no hash, and of the other flags only filters and --print");
  }
  const sessions = await interruptedSessions(store, await narrowing(store, args));
  if (!args.has("print")) {
    return await handOver(
      args,
      await reopen(store, sessions, (each) => prepare(store, each, args)),
    );
  }
  for (const session of sessions) {
    await prepare(store, session, args)
      .then((handover) => handOver(args, handover), (error) => tell(`xg: ${messageOf(error)}`));
  }
  return 0;
}

/**
 * Finds the session's directory and restores its files if needed. Returns what the shell must do to start the agent.
 */
async function prepare(
  store: Store,
  chosen: Session,
  args: Args,
  { other, movedTo }: { other?: Agent; movedTo?: string } = {},
): Promise<Handover> {
  movedTo ??= await dirOnThisMachine(store, chosen);
  const session = await store.withHomeVariable(movedTo ? { ...chosen, dir: movedTo, moved: true } : chosen);
  const { id, hash } = session;
  // The agent may have recorded the name in another Unicode form than the disk has.
  const dir = session.dir &&
    [session.dir, session.dir.normalize("NFD"), session.dir.normalize("NFC")].find((path) => statOf(path)?.isDirectory);
  if (id.startsWith("-")) throw new UserError(`cannot resume "${id}": the agent would read that id as a flag`);
  if (!dir) throw new UserError(await missingDirMessage(store, session));
  const moves = movedTo !== undefined && !args.has("print");
  if (moves) await relocateSession(store, session);

  const launch = other ? await takeOver(store, other, session, args.rest) : await resume(store, session, args);
  if (moves) {
    await store.changeRow(session, (row) => ({ ...row, moved_to: dir, moved_from: chosen.recordedDir ?? chosen.dir }));
  }
  const remedy = session.host ? `; if ${session.host} still has it, xmarks sync may bring it` : "";
  if (!launch) tell(`xg: the transcript of ${hash} is gone, so it cannot be resumed${remedy}`);
  return { dir, launch, exitCode: launch ? 0 : 1 };
}

function chosenDir(args: Args): string | undefined {
  const typed = args.text("dir");
  if (typed === undefined) return undefined;
  if (typed && statOf(absolute(typed))?.isDirectory) return realPath(absolute(typed));
  throw new UserError(`--dir takes a directory that exists, not "${typed}"`);
}

/** The command that resumes a session, after restoring it if needed. Undefined if nothing is left of it. */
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
  const agent = await loadAgent(tool);
  if (transcript && !args.has("print")) {
    transcript = await agent.prepareResume?.({ ...session, transcript }) ?? transcript;
  }
  return agent.resume({ ...session, transcript }, args.rest);
}

async function takeOver(store: Store, agent: Agent, session: Session, flags: string[]): Promise<Launch> {
  if (!agent.start) throw new UserError(`${agent.label} cannot be started with a prompt`);
  const { takeoverBrief } = await import("lib/cli/commands/go/takeover.ts");
  const brief = await takeoverBrief(store, session);
  if (!brief) throw new UserError(`the transcript of ${session.hash} is gone, so there is nothing to continue from`);
  const launch = agent.start(cleanBlock(brief), flags);
  // If the same agent takes over, it runs under the session's account, so that the text goes to no other.
  return agent.name === session.tool
    ? { ...launch, env: agent.resume({ ...session, transcript: undefined }, []).env }
    : launch;
}

async function handOver(args: Args, handover: Handover): Promise<number> {
  const { dir, launch, exitCode = 0 } = handover;
  if (!dir && !launch) return exitCode;
  if (launch?.advice) {
    tell(`xg: ${cleanLine(launch.advice)}`);
    // Pause, because the agent's screen would hide the line at once.
    if (!args.has("print") && Deno.stderr.isTerminal()) {
      await new Promise((resolve) => setTimeout(resolve, ADVICE_MILLISECONDS));
    }
  }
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
