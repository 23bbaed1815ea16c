import { AGENTS } from "../../agents/registry.ts";
import { clip } from "../../core/text.ts";
import { findFlag, HELP_FLAG } from "../args.ts";
import {
  type Command,
  type CommandEntry,
  type Completion,
  findCommand,
  type Flag,
  selectSubcommand,
} from "../command.ts";
import { cleanLine } from "../view/clean.ts";
import { print } from "../view/terminal.ts";

type Candidate = [word: string, description?: string];
type Choices = Candidate[] | Extract<Completion, string>;

/** More would fill several screens; typing a character reaches the older ones. */
const MOST_HASHES = 200;
const DESCRIPTION_LENGTH = 70;

export function completeCommand(commands: CommandEntry[]): Command {
  return {
    operands: "-- WORD…",
    about: "Print completions for the last of the words, one per line, each followed by a tab and its description. " +
      "The single line `:dir` or `:file` asks the shell for its own.",
    // For Windows PowerShell, which cannot pass an empty word.
    flags: [{ name: "typed", value: "WORD" }],
    async run(args, store) {
      const words = args.rest.slice(args.rest[0] === "xmarks" ? 1 : 0);
      const [, flag, typed] = /^(?:(--[\w-]+)=)?([^]*)$/.exec(args.text("typed") ?? words.pop() ?? "")!;
      let choices = await choicesAfter(commands, flag ? [...words, flag] : words, typed);
      if (choices === "agent") choices = AGENTS.map(({ name, label }) => [name, label]);
      if (choices === "tag") choices = valuesOf(await store.tags(), typed);
      if (choices === "hash") choices = await store.hashes(typed, MOST_HASHES);
      store.takeWarnings();
      if (typeof choices === "string") return print(`:${choices}\n`);
      // Shells insert candidates as they are, so only plain words are offered.
      const lines = choices.filter(([word]) =>
        word.startsWith(typed) && /^[\w.,/+@\u00c0-\u1fff\u3001-\ud7a3-]+$/.test(word)
      )
        .map(([word, about = ""]) =>
          `${flag ? `${flag}=` : ""}${word}\t${cleanLine(clip(about, DESCRIPTION_LENGTH))}\n`
        );
      print(lines.join(""));
    },
  };
}

async function choicesAfter(commands: CommandEntry[], [name, ...before]: string[], typed: string): Promise<Choices> {
  if (name === undefined || (name === "help" && before.length === 0)) {
    return commands.flatMap(({ name, summary }): Candidate[] => summary ? [[name, summary]] : []);
  }
  const entry = findCommand(commands, name);
  if (!entry || before.includes("--")) return [];
  // The usual case needs none of the command's code.
  if (entry.complete && before.length === 0 && !typed.startsWith("-")) return valuesOf(entry.complete, typed);
  const { command, subcommand } = selectSubcommand(await entry.load(), before[0]);
  const words = subcommand ? before.slice(1) : before;
  const flagWithValue = (word: string = ""): Flag | undefined => {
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
  return valuesOf(command.complete ?? entry.complete, typed);
}

function valuesOf(completion: Completion = [], typed: string): Choices {
  return typeof completion === "string" ? completion : completion.map((word) => [typed.replace(/[^,]*$/, "") + word]);
}
