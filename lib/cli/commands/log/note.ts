import { UsageError } from "../../../core/errors.ts";
import { labelled, newStub } from "../../../handoff/draft_format.ts";
import { plainText } from "../../../handoff/plain_text.ts";
import type { Command } from "../../command.ts";
import { cleanLine } from "../../view/clean.ts";
import { say } from "../../view/terminal.ts";
import { draftHere, sessionHere } from "./here.ts";

export const note: Command = {
  operands: "TEXT…",
  maxWords: Infinity,
  about: "Add a line to this branch's draft. It is in the brief at once, and goes into the next log.",
  flags: [{ name: "decision", short: "d", help: "record it as a decision" }],
  async run(args, store) {
    const text = plainText(args.allWords.join(" "));
    if (!text) throw new UsageError("give the text of the note; see --help");
    const draft = await draftHere();
    const bullets = [args.has("decision") ? labelled("decision", text) : text];
    const stub = newStub(draft.line.place(), Date.now(), "Note", { bullets, session: await sessionHere(store) });
    await draft.folders.change((folder) => draft.save(folder, [...draft.stubs(), stub]));
    say(`noted for ${cleanLine(draft.branch.exact)}`);
  },
};
