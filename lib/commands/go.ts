import { runLaunch } from "../agents/launch.ts";
import { requireAgent } from "../agents/registry.ts";
import { query } from "../catalog.ts";
import type { Args } from "../cli/args.ts";
import type { Command } from "../cli/command.ts";
import { looksLikeHash } from "../cli/looks_like_hash.ts";
import { lookUpSession, onlySession } from "../cli/resolve.ts";
import { type Handover, printableCommand, SCRIPT_WRITERS } from "../cli/shell_script.ts";
import { UserError } from "../errors.ts";
import { statOf } from "../files.ts";
import { type Session, sessionsNamed } from "../index/sessions.ts";
import { print, tell } from "../view/terminal.ts";

export const command: Command = {
  operands: "[HASH | WORD…] [-- AGENT FLAGS]",
  maxWords: Infinity,
  complete: "hash",
  about: "Change to a session's directory and resume it there, under its own account. " +
    "Without a hash, pick the session from a list, which starts on a search for the words.",
  flags: [{ name: "print", help: "show the command instead of running it" }, { name: "shell", value: "KIND" }],
  async run(args) {
    const session = await chosenSession(args.words);
    if (!session) return 1;
    const { id, hash, dir, transcript } = session;
    if (id.startsWith("-")) throw new UserError(`cannot resume "${id}": the agent would read that id as a flag`);
    const gone = `the transcript of ${hash} is gone, so it cannot be resumed`;
    if (!dir || !statOf(dir)?.isDirectory) {
      throw new UserError(
        `the directory of ${hash} is gone: ${dir ?? "(not recorded)"}${transcript ? "" : `; ${gone}`}`,
      );
    }
    if (!transcript) tell(`xg: ${gone}`);
    const launch = transcript ? requireAgent(session.tool).resume(session, args.rest) : undefined;
    return await handOver(args, { dir, launch, exitCode: launch ? 0 : 1 });
  },
};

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

async function handOver(args: Args, handover: Handover): Promise<number> {
  const { dir, launch, exitCode = 0 } = handover;
  const writeScript = SCRIPT_WRITERS[args.text("shell") ?? ""];
  if (args.has("print")) print(printableCommand(handover));
  else if (writeScript) {
    print(writeScript(handover));
    return RUN_SCRIPT;
  } else if (launch) return await runLaunch(launch, dir);
  return exitCode;
}

/** Tells the caller that stdout holds a script to run rather than text to show. */
const RUN_SCRIPT = 99;
