import { UserError } from "../../../core/errors.ts";
import { maskSecrets } from "../../../core/secrets/mask.ts";
import { shownStubs } from "../../../handoff/authors.ts";
import { Draft } from "../../../handoff/draft.ts";
import { formatDraft } from "../../../handoff/draft_format.ts";
import { enrich } from "../../../handoff/enrich.ts";
import { lineOf } from "../../../handoff/lines.ts";
import type { Command } from "../../command.ts";
import { cleanBlock } from "../../view/clean.ts";
import { page } from "../../view/terminal.ts";
import { draftHere } from "./here.ts";

export const draft: Command = {
  about: "Print this branch's commits and notes that no log holds yet. " +
    "It first brings the draft up to date with git and the transcripts.",
  flags: [],
  async run(_args, store) {
    const current = await draftHere();
    const enrichments = await enrich(store, current.folders.repository, current.stubs());
    const stubs = shownStubs(current.stubs(enrichments), await store.goneIds());
    if (stubs.length === 0) throw new UserError(`the draft of branch ${current.branch.exact} is empty`);
    try {
      if (current.settings.isOn) {
        await current.folders.change((folder) => {
          // The branch is read again, since it may have moved while the transcripts were read.
          const latest = new Draft(
            current.folders,
            lineOf(current.folders.repository, current.branch),
            current.settings,
          );
          latest.save(folder, latest.stubs(enrichments));
        });
      }
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      store.warn(error.message);
    }
    await page(cleanBlock(maskSecrets(formatDraft(stubs))));
  },
};
