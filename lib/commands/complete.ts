import { findFlag, HELP_FLAG } from "../cli/args.ts";
import { type Command, type Completion, selectSubcommand } from "../cli/command.ts";
import { recallCompletion, rememberCompletion } from "../cli/last_completion.ts";
import { COMMANDS, findCommand } from "../cli/table.ts";
import { clip } from "../text.ts";
import { cleanLine } from "../view/clean.ts";
import { print } from "../view/terminal.ts";
import { takeWarnings } from "../warnings.ts";

type Candidate = [word: string, description?: string];
type Choices = Candidate[] | "hash" | "dir" | "file";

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
    print(recallCompletion() ?? await completionsOf(words, last));
  },
};

async function completionsOf(words: string[], last: string): Promise<string> {
  const [, flag, typed] = /^(?:(--[\w-]+)=)?([^]*)$/.exec(last)!;
  const linesOf = (candidates: Candidate[]): string =>
    // Shells insert candidates as they are, so only plain words are offered.
    candidates.filter(([word]) => word.startsWith(typed) && /^[\w.,-]+$/.test(word)).map(([word, about = ""]) => {
      return `${flag ? `${flag}=` : ""}${word}\t${cleanLine(clip(about, DESCRIPTION_LENGTH))}\n`;
    }).join("");
  const choices = await choicesAfter(flag ? [...words, flag] : words, typed);
  if (choices !== "hash") return rememberCompletion(typeof choices === "string" ? `:${choices}\n` : linesOf(choices));

  const { sessions, evidence } = await (await import("../cli/hash_completion.ts")).sessionsToOffer(typed);
  takeWarnings();
  return rememberCompletion(linesOf(sessions.map(({ hash, title }) => [hash, title])), evidence);
}

async function choicesAfter([name, ...before]: string[], typed: string): Promise<Choices> {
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

async function valuesOf(completion: Completion = [], typed: string): Promise<Choices> {
  if (completion === "agent") {
    return (await import("../agents/registry.ts")).AGENTS.map(({ name, label }) => [name, label]);
  }
  return typeof completion === "string" ? completion : completion.map((word) => [typed.replace(/[^,]*$/, "") + word]);
}
