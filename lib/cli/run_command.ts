import { messageOf, UsageError, UserError } from "../core/errors.ts";
import { VERSION } from "../core/version.ts";
import { takeWarnings } from "../core/warnings.ts";
import { Args } from "./args.ts";
import { type Command, selectSubcommand } from "./command.ts";
import { print, tell } from "./view/terminal.ts";

export function printVersion(): void {
  print(`xmarks ${VERSION}\n`);
}

/** Runs a command on the words after its name, and returns the exit code. `title` is what users call it. */
export async function runCommand(title: string, parent: Command, argv: string[]): Promise<number> {
  try {
    return await dispatch(title, parent, argv) ?? 0;
  } catch (error) {
    tell(`${title}: ${messageOf(error)}`);
    return error instanceof UserError ? error.exitCode : 1;
  } finally {
    for (const warning of takeWarnings()) tell(`${title}: warning: ${warning}`);
  }
}

async function dispatch(title: string, parent: Command, argv: string[]): Promise<number | void> {
  const { command, subcommand } = selectSubcommand(parent, argv[0]);
  const args = new Args(subcommand ? argv.slice(1) : argv, command.flags);
  if (args.has("version")) return printVersion();
  if (args.has("help")) {
    return print((await import("./help.ts")).commandHelp(subcommand ? `${title} ${subcommand}` : title, command));
  }
  const extra = args.words[command.maxWords ?? 0];
  if (extra !== undefined) throw new UsageError(`unexpected argument "${extra}"; see --help`);
  return await command.run(args);
}
