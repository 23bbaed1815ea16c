// What the shells offer at a press of Tab. It knows commands only as data, so that it can run without their code.
import { clip } from "../core/text.ts";
import type { Index } from "../index/db/database.ts";
import type { Need } from "../index/refresh/survey.ts";
import { CAPTION_LENGTH, captionedHashes } from "../index/titles.ts";
import { type Args, findFlag, HELP_FLAG } from "./args.ts";
import { type Completion, type Flag, type Grammar, selectSubcommand } from "./command.ts";
import { cleanLine } from "./view/clean.ts";

export type Candidate = [word: string, description?: string];
type Choices = Candidate[] | "hash" | "dir" | "file" | "agent";

/** Where completion gets its words from. */
export interface Vocabulary {
  commands: { name: string; short?: string; summary?: string; load(): Grammar | Promise<Grammar> }[];
  agents(): Candidate[] | Promise<Candidate[]>;
  query(need: Need, ask: (index: Index) => Candidate[]): Promise<Candidate[]>;
}

/** For Windows PowerShell, which cannot pass an empty word. */
export const COMPLETION_FLAGS: Flag[] = [{ name: "typed", value: "WORD" }];

/** More would fill several screens; typing a character reaches the older ones. */
const MOST_HASHES = 200;

export async function completions(args: Args, { commands, agents, query }: Vocabulary): Promise<string> {
  const words = args.rest.slice(args.rest[0] === "xmarks" ? 1 : 0);
  const [, flag, typed] = /^(?:(--[\w-]+)=)?([^]*)$/.exec(args.text("typed") ?? words.pop() ?? "")!;
  let choices = await choicesAfter(commands, flag ? [...words, flag] : words, typed);
  if (choices === "agent") choices = await agents();
  if (choices === "hash") {
    choices = await query({ depth: "ids" }, (index) => captionedHashes(index, typed, MOST_HASHES));
  }
  if (typeof choices === "string") return `:${choices}\n`;
  // Shells insert candidates as they are, so only plain words are offered.
  return choices.filter(([word]) => word.startsWith(typed) && /^[\w.,-]+$/.test(word))
    .map(([word, about = ""]) => `${flag ? `${flag}=` : ""}${word}\t${cleanLine(clip(about, CAPTION_LENGTH))}\n`)
    .join("");
}

async function choicesAfter(
  commands: Vocabulary["commands"],
  [name, ...before]: string[],
  typed: string,
): Promise<Choices> {
  if (name === undefined || (name === "help" && before.length === 0)) {
    return commands.flatMap(({ name, summary }): Candidate[] => summary ? [[name, summary]] : []);
  }
  const parent = await commands.find((entry) => entry.name === name || entry.short === name)?.load();
  if (!parent || before.includes("--")) return [];
  const { command, subcommand } = selectSubcommand(parent, before[0]);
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
  return valuesOf(command.complete, typed);
}

function valuesOf(completion: Completion = [], typed: string): Choices {
  return typeof completion === "string" ? completion : completion.map((word) => [typed.replace(/[^,]*$/, "") + word]);
}
