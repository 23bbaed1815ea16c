import { allAccounts } from "../../setup/accounts.ts";
import { planners } from "../../setup/planners.ts";
import { CHANGE_FLAGS, proposeChanges } from "../changes.ts";
import type { Command } from "../command.ts";

export const command: Command = {
  about: "Undo setup: remove the hooks, the skills and the lines in your rc files. Your stars, notes, logs and kept " +
    "sessions stay, and so do the programs, which `make uninstall` removes.",
  flags: CHANGE_FLAGS,
  async run(args) {
    return (await proposeChanges(args, planners(allAccounts(), false, args.has("hooks-only")))).exitCode;
  },
};
