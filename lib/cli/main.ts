import { messageOf, UsageError, UserError } from "../errors.ts";
import { VERSION } from "../version.ts";
import { print, tell } from "../view/terminal.ts";
import { takeWarnings } from "../warnings.ts";
import { Args } from "./args.ts";
import { findCommand, selectSubcommand } from "./table.ts";

/** Runs one command line and returns its exit code. */
export async function main(argv: string[]): Promise<number> {
  const entry = findCommand(argv[0]);
  const prefix = entry?.short ?? (entry ? `xmarks ${entry.name}` : "xmarks");
  try {
    return await dispatch(argv, prefix) ?? 0;
  } catch (error) {
    tell(`${prefix}: ${messageOf(error)}`);
    return error instanceof UserError ? error.exitCode : 1;
  } finally {
    for (const warning of takeWarnings()) tell(`${prefix}: warning: ${warning}`);
  }
}

async function dispatch([word = "--help", ...argv]: string[], prefix: string): Promise<number | void> {
  if (["--version", "-v", "version"].includes(word)) return print(`xmarks ${VERSION}\n`);
  if (word === "help" && argv.length > 0) return await dispatch([...argv, "--help"], `xmarks ${argv[0]}`);
  if (["--help", "-h", "help"].includes(word)) return print((await import("./help.ts")).overview());
  const entry = findCommand(word);
  if (!entry) throw new UsageError(`"${word}" is not a command; see xmarks --help`);

  const { command, subcommand } = selectSubcommand(await entry.load(), argv[0]);
  const args = new Args(subcommand ? argv.slice(1) : argv, command.flags);
  if (args.has("version")) return print(`xmarks ${VERSION}\n`);
  if (args.has("help")) {
    return print((await import("./help.ts")).commandHelp(subcommand ? `${prefix} ${subcommand}` : prefix, command));
  }
  const extra = args.words[command.maxWords ?? 0];
  if (extra !== undefined) throw new UsageError(`unexpected argument "${extra}"; see --help`);
  return await command.run(args);
}
