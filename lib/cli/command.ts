import type { Store } from "../store/store.ts";
import type { Args } from "./args.ts";

/** What the shell offers for a value: a fixed list, session hashes, agents, tags, or its own file names. */
export type Completion = readonly string[] | "hash" | "dir" | "file" | "agent" | "tag";

export interface Flag {
  /** The long name, without dashes. */
  name: string;
  short?: string;
  /** Further long names, which help does not show. */
  aliases?: string[];
  /** The placeholder for its value; a flag without one is a switch. */
  value?: string;
  complete?: Completion;
  /** Without help, the flag is for xmarks's own scripts and is not shown or completed. */
  help?: string;
}

/** What may be typed after a command's name, and what it does. Parsing, help and completion all come from this. */
export interface Command {
  /** What follows the command's name and flags, such as `[HASH] [NOTE…]`. */
  operands?: string;
  /** How many words it takes before `--`. None by default. */
  maxWords?: number;
  /** For a subcommand, the same as a `CommandEntry`'s. */
  complete?: Completion;
  /** The paragraph of its help. */
  about: string;
  flags: Flag[];
  subcommands?: Record<string, Command>;
  /** Returns the exit code; nothing means 0. */
  run(args: Args, store: Store): Promise<number | void> | number | void;
}

export function selectSubcommand(parent: Command, word: string = ""): { command: Command; subcommand?: string } {
  const { subcommands = {} } = parent;
  return Object.hasOwn(subcommands, word) ? { command: subcommands[word], subcommand: word } : { command: parent };
}

export interface CommandEntry {
  name: string;
  /** The name of its shell function and wrapper. */
  short?: string;
  /** Without a summary, the command serves xmarks's own scripts and is not shown. */
  summary: string;
  /** How to complete its first word, or every word if its `operands` end in `HASH…`. */
  complete?: Completion;
  /** Each command is loaded only when it is wanted. */
  load(): Promise<Command>;
}

export function findCommand(commands: CommandEntry[], word: string | undefined): CommandEntry | undefined {
  return commands.find(({ name, short }) => word !== undefined && (word === name || word === short));
}
