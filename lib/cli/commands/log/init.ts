import { UserError } from "../../../core/errors.ts";
import { findProgram } from "../../../core/processes.ts";
import { turnOff, turnOffEverywhere, turnOn, turnOnEverywhere } from "../../../handoff/switch.ts";
import type { Args } from "../../args.ts";
import type { Command } from "../../command.ts";
import { cleanLine } from "../../view/clean.ts";
import { say } from "../../view/terminal.ts";
import { repositoryHere } from "./here.ts";

export const init: Command = {
  about: "Turn handoff logs on in this repository. Commits then go into a draft, sessions that changed something " +
    "leave a log, and new sessions of any agent are given the brief. Your own git hooks keep running.",
  flags: [
    { name: "global", help: "for every repository" },
    { name: "in-repo", help: "keep the files in docs/session-log/ instead of ~/.xmarks" },
    { name: "remove", help: "turn them off again; the logs stay" },
  ],
  async run(args) {
    if (!findProgram("git")) throw new UserError("git is not on PATH");
    for (const remark of await turnOnOrOff(args)) say(cleanLine(remark));
  },
};

async function turnOnOrOff(args: Args): Promise<string[]> {
  const [removes, inRepo] = [args.has("remove"), args.has("in-repo")];
  if (args.has("global")) return removes ? turnOffEverywhere() : turnOnEverywhere(inRepo);
  return removes ? turnOff(repositoryHere()) : await turnOn(repositoryHere(), inRepo);
}
