import { printVersion, runCommand } from "./run_command.ts";
import { COMMANDS, findCommand, titleOf } from "./table.ts";
import { print, tell } from "./view/terminal.ts";

/** Runs one command line and returns its exit code. */
export async function main([word = "--help", ...argv]: string[]): Promise<number> {
  const entry = findCommand(word);
  if (entry) return await runCommand(titleOf(entry), await entry.load(), argv);
  if (word === "help" && argv.length > 0) return await main([...argv, "--help"]);
  if (["--version", "-v", "version"].includes(word)) printVersion();
  else if (["--help", "-h", "help"].includes(word)) print((await import("./help.ts")).overview(COMMANDS));
  else {
    tell(`xmarks: "${word}" is not a command; see xmarks --help`);
    return 2;
  }
  return 0;
}
