import { UsageError, UserError } from "../../../core/errors.ts";
import { literalPattern } from "../../../core/pattern.ts";
import { labelled, newStub } from "../../../handoff/draft_format.ts";
import { authorsOf } from "../../../handoff/items.ts";
import { comparable, isSameText } from "../../../handoff/log_body.ts";
import { type OpenItem, Outlook, remarkOn } from "../../../handoff/outlook.ts";
import { PENDING_SECTIONS, plainText } from "../../../handoff/plain_text.ts";
import type { Command } from "../../command.ts";
import { cleanLine } from "../../view/clean.ts";
import { say } from "../../view/terminal.ts";
import { BRANCH_FLAG, draftHere } from "./here.ts";

export const done: Command = {
  operands: "WORD…",
  maxWords: Infinity,
  about: "Close the one open to-do that has all of these words, or else the one blocker or question. " +
    "An inherited item closes on its own branch too, once this one is merged there.",
  flags: [BRANCH_FLAG],
  async run(args, store) {
    const typed = plainText(args.allWords.join(" ")).replace(/^- /, "");
    if (!typed) throw new UsageError("give some words of the to-do; xmarks log todos lists them");
    const draft = await draftHere(args.text("branch"));
    const item = onlyMatch(new Outlook(draft, { gone: await store.goneIds() }), typed);
    // The note repeats the item's words, so it must go when the session that wrote them is deleted.
    const note = { bullets: [labelled("done", plainText(item.text))], session: authorsOf(item)[0] };
    const stub = newStub(draft.line.place(), Date.now(), "Note", note);
    await draft.folders.change((folder) => draft.save(folder, [...draft.stubs(), stub]));
    say(cleanLine(`done: ${plainText(item.text)}`));
  },
};

function onlyMatch(outlook: Outlook, typed: string): OpenItem {
  const shown = (item: OpenItem): string => plainText(item.text) + remarkOn(item);
  const open = PENDING_SECTIONS.flatMap((section) => outlook.standing(section));
  const hasWords = literalPattern(typed.split(" ")).test(open.map(({ text }) => plainText(text)));
  const found = open.filter((_, at) => hasWords[at]);
  const exact = open.filter((item) => isSameText(plainText(item.text), typed) || isSameText(shown(item), typed));
  const best = [exact, found.filter(({ section }) => section === "todos"), found].find(({ length }) => length > 0);
  if (!best) throw new UserError(`no open item has the words "${typed}"; xmarks log todos lists the to-dos`);
  if (new Set(best.map(({ text }) => comparable(text))).size === 1) return best[0];
  const choices = best.map((item) => `\n- ${shown(item)}`).join("");
  throw new UserError(`${best.length} items have the words "${typed}", so none was closed; give more words:${choices}`);
}
