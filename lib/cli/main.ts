import { findCommand } from "./command.ts";
import { overview } from "./help.ts";
import { printVersion, runCommand } from "./run_command.ts";
import { COMMANDS, typedName } from "./table.ts";
import { print, tell } from "./view/terminal.ts";

/** Runs one command line and returns its exit code. */
export async function main([word = "--help", ...argv]: string[]): Promise<number> {
  const entry = findCommand(COMMANDS, word);
  if (entry) return await runCommand(typedName(entry), await entry.load(), argv);
  if (word === "help" && argv.length > 0) return await main([...argv, "--help"]);
  if (["--version", "-v", "version"].includes(word)) printVersion();
  else if (["--help", "-h", "help"].includes(word)) print(overview(COMMANDS));
  else {
    tell(`xmarks: "${word}" is not a command; see xmarks --help`);
    return 2;
  }
  return 0;
}
