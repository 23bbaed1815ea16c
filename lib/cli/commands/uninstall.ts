import { allAccounts } from "../../setup/accounts.ts";
import { leftovers } from "../../setup/leftovers.ts";
import { planners } from "../../setup/planners.ts";
import { CHANGE_FLAGS, printList, proposeChanges } from "../changes.ts";
import type { Command } from "../command.ts";

export const command: Command = {
  about:
    "Undo setup: remove the hooks, the recall tools, the skills and the lines in your rc files. Your stars, notes, logs and kept " +
    "sessions stay, and so do the programs, which `make uninstall` removes.",
  flags: CHANGE_FLAGS,
  async run(args, store) {
    const hooksOnly = args.has("hooks-only");
    const { isDone, exitCode } = await proposeChanges(
      args,
      planners(store.settings, await allAccounts(store.settings), false, hooksOnly),
    );
    if (!hooksOnly && (isDone || args.has("dry-run"))) printList("This stays:", await leftovers(store));
    return exitCode;
  },
};
