import { UsageError } from "../../../core/errors.ts";
import { readAll, toText } from "../../../core/files.ts";
import { enrich } from "../../../handoff/enrich.ts";
import { LISTS, parseLogInput, STAGES } from "../../../handoff/log_input.ts";
import { writeLog } from "../../../handoff/write_log.ts";
import type { Command } from "../../command.ts";
import { cleanLine } from "../../view/clean.ts";
import { say } from "../../view/terminal.ts";
import { draftHere, sessionHere } from "./here.ts";

const MAX_INPUT_BYTES = 1024 * 1024;

export const write: Command = {
  operands: "< JSON",
  about: `Write a log from JSON on stdin and this branch's draft. The object has "stage" (${STAGES.join(", ")}), ` +
    `"tldr", and any of these lists of strings: ${LISTS.join(", ")}. ` +
    'If open, blockers or todos is left out, the last log\'s items are carried over. "[x] TEXT" closes an earlier item.',
  flags: [{ name: "update", short: "u", help: "extend today's log, if there is one; nothing in it is deleted" }],
  async run(args, store) {
    const draft = await draftHere();
    if (Deno.stdin.isTerminal()) throw new UsageError("give the log as JSON on stdin; see xmarks log write --help");
    const input = parseLogInput(toText(readAll(Deno.stdin, MAX_INPUT_BYTES)));
    const { path, isNew } = await writeLog(store, draft, {
      input,
      extends: () => args.has("update"),
      isAddition: args.has("update"),
      enrichments: await enrich(store, draft.folders.repository, draft.stubs()),
      gone: await store.goneIds(),
      session: await sessionHere(store),
    });
    say(`${isNew ? "wrote" : "updated"} ${cleanLine(path)}`);
  },
};
