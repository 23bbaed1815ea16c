import { UsageError } from "../../core/errors.ts";
import type { Command } from "../command.ts";
import { brief } from "./log/brief.ts";
import { done } from "./log/done.ts";
import { draft } from "./log/draft.ts";
import { init } from "./log/init.ts";
import { list } from "./log/list.ts";
import { note } from "./log/note.ts";
import { path } from "./log/path.ts";
import { search } from "./log/search.ts";
import { show } from "./log/show.ts";
import { todos } from "./log/todos.ts";
import { write } from "./log/write.ts";

const subcommands = { init, brief, todos, done, note, draft, write, show, list, search, path };

export const command: Command = {
  about: "Keep a repository's commits, decisions and to-dos in private files, " +
    "so that the next session starts where the last one stopped.",
  maxWords: Infinity,
  flags: [],
  subcommands,
  run({ words: [word] }) {
    const problem = word === undefined ? "name a command" : `"${word}" is not a command`;
    throw new UsageError(`${problem}; use one of ${Object.keys(subcommands).join(", ")}`);
  },
};
