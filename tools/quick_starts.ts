// `deno run` takes longer the larger its script is, even for code that never runs. So where the programs are installed
// as bundles, each command that people wait for also gets a bundle of its own, which the launcher picks.
import { type CommandEntry, COMMANDS, titleOf } from "../lib/cli/table.ts";
import { bundle } from "./release.ts";

const LIB = new URL("../lib", import.meta.url).href;

function entryOf(command: CommandEntry): string {
  return `
    import { runCommand } from "${LIB}/cli/run_command.ts";
    import { command } from "${LIB}/commands/${command.name}.ts";
    import { runProgram } from "${LIB}/entry.ts";
    await runProgram((args) => runCommand("${titleOf(command)}", command, args.slice(1)));`;
}

// Completion needs every command's flags, unless it was asked the same a moment ago.
const COMPLETION_ENTRY = `
  import { recallCompletion } from "${LIB}/cli/last_completion.ts";
  import { writeAll } from "${LIB}/files.ts";
  const answer = recallCompletion();
  if (answer === undefined) await import(new URL("xmarks.mjs", import.meta.url).href);
  else writeAll(Deno.stdout, answer);`;

/** Adds the bundles, and the file `quick-starts`, with one line for each: its name, the words that select it, a V8 flag. */
export function addQuickStarts(folder: string): void {
  const commands = COMMANDS.filter(({ name, short }) => short || name === "picker" || name === "complete");
  for (const command of commands) {
    const entry = `${folder}/${command.name}.ts`;
    Deno.writeTextFileSync(entry, command.name === "complete" ? COMPLETION_ENTRY : entryOf(command));
    bundle(entry, `${folder}/programs/xmarks-${command.name}.mjs`);
    Deno.removeSync(entry);
  }
  // Most of a command's own bundle does run, so it pays to have all of it compiled in Deno's cache.
  const lines = commands.map(({ name, short }) => {
    return `${name} ${short ? `${short}|` : ""}${name} ${name === "complete" ? "--lazy" : "--no-lazy"}\n`;
  });
  Deno.writeTextFileSync(`${folder}/quick-starts`, lines.join(""));
}
