// What fzf calls while the picker is open.
import { messageOf, UsageError } from "../../core/errors.ts";
import { env } from "../../core/paths.ts";
import type { Store } from "../../store/store.ts";
import { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { editNote, toggleStar } from "../picker/marking.ts";
import { preview } from "../picker/preview.ts";
import { keyOfRow, pickerText } from "../picker/rows.ts";
import { inheritedScope } from "../picker/scope.ts";
import { parseSearch, toggleSign } from "../picker/search.ts";
import { resolveSession } from "../resolve.ts";
import { print, readLine, say } from "../view/terminal.ts";
import { command as deleteCommand } from "./delete.ts";
import { command as showCommand } from "./show.ts";

const SECOND_SCREEN = "\x1b[?1049h\x1b[H\x1b[J";
const FIRST_SCREEN = "\x1b[?1049l";

/**
 * A subcommand whose `run` gets the words after `--`. Its warnings are dropped: they would land in fzf's panes, and
 * `xg` prints them itself.
 */
function callback(
  operands: string,
  about: string,
  run: (store: Store, ...words: string[]) => Promise<unknown> | void,
): Command {
  return {
    operands: `-- ${operands}`,
    about,
    flags: [],
    async run({ rest }, store) {
      await run(store, ...rest);
      store.takeWarnings();
    },
  };
}

/** Runs `ask` on the terminal's alternate screen. An error waits for Enter, since fzf would draw over it at once. */
async function onOwnScreen(ask: () => unknown): Promise<void> {
  print(SECOND_SCREEN);
  try {
    await ask();
  } catch (error) {
    say(`${messageOf(error)}\nEnter goes back to the list.`);
    readLine();
  }
  print(FIRST_SCREEN);
}

export const command: Command = {
  about: "Serves the picker of xg.",
  flags: [],
  subcommands: {
    rows: callback("SEARCH", "Print the matching sessions.", async (store, typed = "") => {
      for await (const text of pickerText(store, inheritedScope(), parseSearch(typed))) print(text);
    }),

    preview: callback(
      "KEY SEARCH",
      "Print a session's conversation around the hit.",
      async (store, key = "", typed = "") => {
        const pane = {
          columns: Number(env("FZF_PREVIEW_COLUMNS") ?? 80),
          rows: Number(env("FZF_PREVIEW_LINES") ?? 24),
        };
        const [session] = await store.sessionsNamed(keyOfRow(key), { depth: "none" });
        if (session) print(await preview(store, session, parseSearch(typed).text, pane));
      },
    ),

    star: callback("KEY", "Star or unstar a session.", async (store, key = "") => {
      await toggleStar(store, await resolveSession(store, keyOfRow(key)));
    }),

    note: callback("KEY", "Ask for a session's note.", async (store, key = "") => {
      await onOwnScreen(async () => editNote(store, await resolveSession(store, keyOfRow(key))));
    }),

    delete: callback("KEY", "Ask, and delete a session.", async (store, key = "") => {
      await onOwnScreen(() => deleteCommand.run(new Args(["--", keyOfRow(key)], []), store));
    }),

    stars: callback(
      "SEARCH",
      "Add or remove the sign for stars.",
      (_store, typed = "") => print(toggleSign(typed, "starred")),
    ),

    here: callback(
      "SEARCH",
      "Add or remove the sign for this project.",
      (_store, typed = "") => print(toggleSign(typed, "here")),
    ),

    read: callback("KEY", "Page a session's conversation.", async (store, key = "") => {
      await showCommand.run(new Args(["--", keyOfRow(key)], []), store);
    }),
  },
  run() {
    throw new UsageError("this command serves the picker; run xg");
  },
};
