import { surroundingIds } from "../../../agents/registry.ts";
import { UserError } from "../../../core/errors.ts";
import { plural } from "../../../core/text.ts";
import { brief as briefOf } from "../../../handoff/brief.ts";
import { logFiles } from "../../../handoff/logs.ts";
import type { Command } from "../../command.ts";
import { print } from "../../view/terminal.ts";
import { BRANCH_FLAG, draftHere } from "./here.ts";

export const brief: Command = {
  about: "Print where the work on this branch stands. That is its last summary, standing decisions, open questions, " +
    "blockers and to-dos, with those that it inherited, and the commits and sessions since.",
  flags: [BRANCH_FLAG, { name: "tracked", help: "also read logs that git tracks, which others may have written" }],
  async run(args, store) {
    const draft = await draftHere(args.text("branch"));
    const { folders, branch, settings } = draft;
    const withTracked = args.has("tracked");
    const text = await briefOf(store, draft, { askers: surroundingIds(), withTracked, waits: true });
    const leftOut = withTracked
      ? 0
      : logFiles(folders.files(), branch.name).filter((file) => folders.isTracked(file)).length;
    if (leftOut > 0) {
      store.warn(`left out ${plural(leftOut, "log")} that git tracks; add --tracked if you trust the authors`);
    }
    if (text) return print(text);
    const hint = settings.isOn ? "xmarks log list shows other branches" : "xmarks log init turns handoff logs on";
    throw new UserError(`nothing is recorded for branch ${branch.exact} yet; ${hint}`);
  },
};
