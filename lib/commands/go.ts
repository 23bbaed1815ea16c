import { runLaunch } from "../agents/launch.ts";
import { requireAgent } from "../agents/registry.ts";
import type { Args } from "../cli/args.ts";
import type { Command } from "../cli/command.ts";
import { lookUpSession } from "../cli/resolve.ts";
import { type Handover, printableCommand, SCRIPT_WRITERS } from "../cli/shell_script.ts";
import { UsageError, UserError } from "../errors.ts";
import { statOf } from "../files.ts";
import { print, tell } from "../view/terminal.ts";

export const command: Command = {
  operands: "HASH [-- AGENT FLAGS]",
  maxWords: 1,
  complete: "hash",
  about: "Change to a session's directory and resume it there, under its own account.",
  flags: [{ name: "print", help: "show the command instead of running it" }, { name: "shell", value: "KIND" }],
  async run(args) {
    const [word] = args.words;
    if (!word) throw new UsageError("give the hash of a session; xl lists them");
    const session = await lookUpSession(word);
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
