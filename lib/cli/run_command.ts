import { noteStep, reportOf } from "../core/debug.ts";
import { messageOf, UsageError, UserError } from "../core/errors.ts";
import { VERSION } from "../core/version.ts";
import { pendingWork } from "../marks/pending.ts";
import { Store } from "../store/store.ts";
import { Args } from "./args.ts";
import { type Command, selectSubcommand } from "./command.ts";
import { commandHelp } from "./help.ts";
import { Progress } from "./view/progress.ts";
import { print, tell } from "./view/terminal.ts";

export function printVersion(): void {
  print(`xmarks ${VERSION}\n`);
}

/** Runs a command on the words after its name, and returns the exit code. `name` is what users call it. */
export async function runCommand(name: string, parent: Command, argv: string[]): Promise<number> {
  using store = new Store(new Progress("reading transcripts"));
  try {
    const { command, subcommand } = selectSubcommand(parent, argv[0]);
    const args = new Args(subcommand ? argv.slice(1) : argv, command.flags);
    const extra = args.words[command.maxWords ?? 0];
    if (args.has("version")) printVersion();
    else if (args.has("help")) {
      print(commandHelp(subcommand ? `${name} ${subcommand}` : name, command));
    } else if (extra !== undefined) throw new UsageError(`unexpected argument "${extra}"; see --help`);
    else {
      if (pendingWork("erase").length > 0) await finishDeletions(store);
      noteStep("reading the command line");
      return await command.run(args, store) ?? 0;
    }
    return 0;
  } catch (error) {
    tell(`${name}: ${reportOf(error)}`);
    return error instanceof UserError ? error.exitCode : 1;
  } finally {
    for (const warning of store.takeWarnings()) tell(`${name}: warning: ${warning}`);
  }
}

async function finishDeletions(store: Store): Promise<void> {
  const { finishInterruptedDeletions } = await import("lib/deletion/delete.ts");
  await finishInterruptedDeletions(store)
    .catch((error) => store.warn(`cannot finish an interrupted xd: ${messageOf(error)}`));
}
