import { findFlag, HELP_FLAG } from "../cli/args.ts";
import type { Command, Completion } from "../cli/command.ts";
import { COMMANDS, findCommand, selectSubcommand } from "../cli/table.ts";
import { clip } from "../text.ts";
import { cleanLine } from "../view/clean.ts";
import { print } from "../view/terminal.ts";
import { takeWarnings } from "../warnings.ts";

type Candidate = [word: string, description?: string];

/** More would fill several screens; typing a character reaches the older ones. */
const MOST_HASHES = 200;
const DESCRIPTION_LENGTH = 70;

export const command: Command = {
  operands: "-- WORD…",
  about: "Print completions for the last of the words, one per line, each followed by a tab and its description. " +
    "The single line `:dir` or `:file` asks the shell for its own.",
  // For Windows PowerShell, which cannot pass an empty word.
  flags: [{ name: "typed", value: "WORD" }],
  async run(args) {
    const words = args.rest.slice(args.rest[0] === "xmarks" ? 1 : 0);
    const last = args.text("typed") ?? words.pop() ?? "";
    const [, flag, typed] = /^(?:(--[\w-]+)=)?([^]*)$/.exec(last)!;
    const choices = await choicesAfter(flag ? [...words, flag] : words, typed);
    takeWarnings();
    if (typeof choices === "string") return print(`:${choices}\n`);
    // Shells insert candidates as they are, so only plain words are offered.
    const offered = choices.filter(([word]) => word.startsWith(typed) && /^[\w.,-]+$/.test(word));
    const prefix = flag ? `${flag}=` : "";
    print(
      offered.map(([word, about = ""]) => `${prefix}${word}\t${cleanLine(clip(about, DESCRIPTION_LENGTH))}\n`).join(""),
    );
  },
};

async function choicesAfter([name, ...before]: string[], typed: string): Promise<Candidate[] | "dir" | "file"> {
  if (name === undefined || (name === "help" && before.length === 0)) {
    return COMMANDS.flatMap(({ name, summary }): Candidate[] => summary ? [[name, summary]] : []);
  }
  const parent = await findCommand(name)?.load();
  if (!parent || before.includes("--")) return [];
  const { command, subcommand } = selectSubcommand(parent, before[0]);
  const words = subcommand ? before.slice(1) : before;
  const flagWithValue = (word: string = ""): ReturnType<typeof findFlag> => {
    const flag = word.startsWith("-") ? findFlag(command.flags, word[1] === "-" ? word : `-${word.at(-1)}`) : undefined;
    return flag?.value ? flag : undefined;
  };

  const pending = flagWithValue(words.at(-1));
  if (pending) return valuesOf(pending.complete, typed);
  if (typed.startsWith("-")) {
    return [...command.flags, HELP_FLAG].flatMap(({ name, short, help }): Candidate[] =>
      !help ? [] : short ? [[`--${name}`, help], [`-${short}`, help]] : [[`--${name}`, help]]
    );
  }
  const hasOperand = words.some((word, at) => !word.startsWith("-") && !flagWithValue(words[at - 1]));
  if (hasOperand && !command.operands?.endsWith("HASH…")) return [];
  if (command.subcommands) {
    return Object.entries(command.subcommands).map(([word, { about }]) => [word, about.split(". ")[0]]);
  }
  return valuesOf(command.complete, typed);
}

async function valuesOf(completion: Completion = [], typed: string): Promise<Candidate[] | "dir" | "file"> {
  if (completion === "dir" || completion === "file") return completion;
  if (completion === "agent") {
    return (await import("../agents/registry.ts")).AGENTS.map(({ name, label }) => [name, label]);
  }
  if (completion !== "hash") return completion.map((word) => [typed.replace(/[^,]*$/, "") + word]);
  const [{ query }, { Where }, { sessionsWhere }] = await Promise.all([
    import("../catalog.ts"),
    import("../index/filter.ts"),
    import("../index/sessions.ts"),
  ]);
  const where = new Where().and("s.listed = 1");
  if (typed) where.and("s.stem BETWEEN ? AND ?", typed.slice(0, 6), `${typed.slice(0, 6)}\u{10ffff}`);
  const sessions = await query({ depth: "ids" }, (index) => sessionsWhere(index, where, MOST_HASHES));
  return sessions.reverse().map(({ hash, title }) => [hash, title]);
}
