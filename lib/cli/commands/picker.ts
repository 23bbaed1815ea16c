// What fzf calls while the picker is open.
import { UsageError } from "../../core/errors.ts";
import { env } from "../../core/paths.ts";
import { takeWarnings } from "../../core/warnings.ts";
import { getSession } from "../../index/query/sessions.ts";
import { query } from "../../store/store.ts";
import { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { starsAtStart } from "../picker/fzf.ts";
import { preview } from "../picker/preview.ts";
import { FIRST_ROWS, idOf, pickerText } from "../picker/rows.ts";
import { findSessions, parseSearch, toggleHere } from "../picker/search.ts";
import { forTerminal, print } from "../view/terminal.ts";

/** `run` gets the words after `--`. Warnings would land in fzf's panes, and `xg` gives them once itself. */
function callback(operands: string, about: string, run: (...words: string[]) => Promise<unknown> | void): Command {
  return {
    operands: `-- ${operands}`,
    about,
    flags: [],
    async run({ rest }) {
      await run(...rest);
      takeWarnings();
    },
  };
}

export const command: Command = {
  about: "Serves the picker of xg.",
  flags: [],
  subcommands: {
    rows: callback("SEARCH", "Print the matching sessions.", async (typed = "") => {
      const [search, stars] = [parseSearch(typed), starsAtStart()];
      const first = await query({ depth: "none" }, (index) => findSessions(index, search, FIRST_ROWS, stars));
      for await (const text of pickerText(first, search, stars)) print(text);
    }),

    preview: callback("KEY SEARCH", "Print a session's conversation around the hit.", async (key = "", typed = "") => {
      const pane = { columns: Number(env("FZF_PREVIEW_COLUMNS") ?? 80), rows: Number(env("FZF_PREVIEW_LINES") ?? 24) };
      print(
        await query({ depth: "none" }, (index) => {
          const session = getSession(index, idOf(key));
          return session ? forTerminal(() => preview(index, session, parseSearch(typed).words, pane)) : "";
        }),
      );
    }),

    star: callback("KEY", "Star or unstar a session.", async (key = "") => {
      await (await import("../picker/star.ts")).toggleStar(idOf(key));
    }),

    here: callback("SEARCH", "Add or remove the word for this project.", (typed = "") => print(toggleHere(typed))),

    read: callback("KEY", "Page a session's conversation.", async (key = "") => {
      await (await import("./show.ts")).command.run(new Args(["--", idOf(key)], []));
    }),
  },
  run() {
    throw new UsageError("this command serves the picker; run xg");
  },
};
