import { maskSecrets } from "../../../core/secrets/mask.ts";
import { authorsOf } from "../../../handoff/items.ts";
import { Outlook, remarkOn } from "../../../handoff/outlook.ts";
import type { Command } from "../../command.ts";
import { cleanLine, jsonLine } from "../../view/clean.ts";
import { footer } from "../../view/table.ts";
import { page, print } from "../../view/terminal.ts";
import { BRANCH_FLAG, draftHere } from "./here.ts";

export const todos: Command = {
  about: "List this branch's open to-dos: its own, then those that it inherited.",
  flags: [BRANCH_FLAG, { name: "json", help: "print one JSON object per line" }],
  async run(args, store) {
    const draft = await draftHere(args.text("branch"));
    const items = new Outlook(draft, { gone: await store.goneIds() }).standing("todos");
    if (args.has("json")) {
      const rows = items.map((item) => ({
        text: maskSecrets(item.text),
        branch: item.work.name,
        inherited: item.origin !== undefined,
        done_on: item.closedOn ?? null,
        recorded: new Date(item.entry.time).toISOString(),
        agent_sessions: authorsOf(item),
      }));
      return print(rows.map(jsonLine).join(""));
    }
    const lines = items.map((item) => `- ${cleanLine(maskSecrets(item.text) + remarkOn(item))}\n`);
    const hint = items.length > 0 ? "xmarks log done WORDS closes one" : `no open to-dos on ${draft.branch.exact}`;
    await page(lines.join("") + footer(Deno.stdout.isTerminal() ? [cleanLine(hint)] : []));
  },
};
