import type { Command } from "../../command.ts";
import { cleanLine } from "../../view/clean.ts";
import { print } from "../../view/terminal.ts";
import { draftHere } from "./here.ts";

export const path: Command = {
  about: "Print the folder that holds this repository's drafts and logs.",
  flags: [],
  async run() {
    print(`${cleanLine((await draftHere()).folders.home)}\n`);
  },
};
