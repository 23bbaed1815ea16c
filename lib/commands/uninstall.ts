import type { Command } from "../cli/command.ts";
import { UserError } from "../errors.ts";

export const command: Command = {
  about: "Not built yet.",
  flags: [],
  run() {
    throw new UserError("not built yet");
  },
};
