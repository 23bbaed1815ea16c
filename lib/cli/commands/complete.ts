import { takeWarnings } from "../../core/warnings.ts";
import type { Command } from "../command.ts";
import { COMPLETION_FLAGS, completions, type Vocabulary } from "../completion.ts";
import { print } from "../view/terminal.ts";

export function completeCommand(commands: Vocabulary["commands"]): Command {
  return {
    operands: "-- WORD…",
    about: "Print completions for the last of the words, one per line, each followed by a tab and its description. " +
      "The single line `:dir` or `:file` asks the shell for its own.",
    flags: COMPLETION_FLAGS,
    async run(args) {
      const query: Vocabulary["query"] = async (need, ask) => (await import("../../store/store.ts")).query(need, ask);
      print(await completions(args, { commands, agents: agentNames, query }));
      takeWarnings();
    },
  };
}

export async function agentNames(): Promise<[name: string, label: string][]> {
  return (await import("../../agents/registry.ts")).AGENTS.map(({ name, label }) => [name, label]);
}
