import { HELP_FLAG } from "./args.ts";
import type { Command, CommandEntry } from "./command.ts";
import { forTerminal, terminalWidth } from "./view/terminal.ts";
import { wrap } from "./view/width.ts";

const HELP_WIDTH = 100;

function helpWidth(): number {
  // The shell function of `xg` captures stdout and prints it afterwards, so stderr may be the only sign of a terminal.
  return Math.min(HELP_WIDTH, Deno.stderr.isTerminal() ? forTerminal(terminalWidth) : terminalWidth());
}

function twoColumns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length)) + 4;
  return rows.map(([left, right]) =>
    `${`  ${left}`.padEnd(width)}${wrap(right, Math.max(20, helpWidth() - width)).join(`\n${" ".repeat(width)}`)}\n`
  ).join("");
}

export function overview(commands: CommandEntry[]): string {
  const rows = commands.flatMap(({ name, short = "  ", summary }): [string, string][] =>
    summary ? [[`${short}  ${name}`, summary]] : []
  );
  return "xmarks: the memory of your coding agents, in your shell\n\nUsage: xmarks COMMAND [flags]\n\n" +
    `${twoColumns(rows)}\nEvery command has --help.\n`;
}

/** `name` is what the user types to run the command. */
export function commandHelp(name: string, { operands, about, flags, subcommands }: Command): string {
  const usage = [name, subcommands && "COMMAND", "[flags]", operands].filter(Boolean).join(" ");
  const flagRows = [...flags, HELP_FLAG].flatMap(({ name, short, value, help }): [string, string][] =>
    help ? [[`${short ? `-${short}, ` : "    "}--${name}${value ? ` ${value}` : ""}`, help]] : []
  );
  const sections = [
    `Usage: ${usage}\n`,
    `${wrap(about, helpWidth()).join("\n")}\n`,
    subcommands && twoColumns(Object.entries(subcommands).map(([word, sub]) => [word, firstSentence(sub.about)])),
    twoColumns(flagRows),
  ];
  return sections.filter(Boolean).join("\n");
}

function firstSentence(text: string): string {
  return text.split(/\.(?:\s|$)/)[0];
}
