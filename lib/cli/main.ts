import { noteStep, reportOf } from "../core/debug.ts";
import { messageOf, UsageError, UserError } from "../core/errors.ts";
import { VERSION } from "../core/version.ts";
import { finishInterruptedDeletions } from "../deletion/delete.ts";
import { pendingWork } from "../marks/pending.ts";
import { Store } from "../store/store.ts";
import { Args } from "./args.ts";
import { type Command, findCommand, selectSubcommand } from "./command.ts";
import { commandHelp, overview } from "./help.ts";
import { COMMANDS, typedName } from "./table.ts";
import { Progress } from "./view/progress.ts";
import { print, tell } from "./view/terminal.ts";

/** Runs one command line and returns its exit code. */
export async function main([word = "--help", ...argv]: string[]): Promise<number> {
  const entry = findCommand(COMMANDS, word);
  if (entry) return await runCommand(typedName(entry), entry.command, argv);
  if (word === "help" && argv.length > 0) return await main([...argv, "--help"]);
  if (["--version", "-v", "version"].includes(word)) printVersion();
  else if (["--help", "-h", "help"].includes(word)) print(overview(COMMANDS));
  else {
    tell(`xmarks: "${word}" is not a command; see xmarks --help`);
    return 2;
  }
  return 0;
}

function printVersion(): void {
  print(`xmarks ${VERSION}\n`);
}

/** Runs a command on the words after its name, and returns the exit code. `name` is what users call it. */
async function runCommand(name: string, parent: Command, argv: string[]): Promise<number> {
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
      noteStep("loading the command");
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
  await finishInterruptedDeletions(store)
    .catch((error) => store.warn(`cannot finish an interrupted xd: ${messageOf(error)}`));
}
