import { plural } from "../../core/text.ts";
import { countSessions, skippedLines } from "../../index/query/sessions.ts";
import { query, updateIndex } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { print } from "../view/terminal.ts";

export const command: Command = {
  about: "Rebuild the index from the transcripts. Every command keeps it current, so this is rarely needed.",
  flags: [],
  async run() {
    await updateIndex({ depth: "everything" }, true);
    const { total, skipped } = await query({ depth: "ids" }, (index) => ({
      ...countSessions(index),
      skipped: skippedLines(index),
    }));
    print(
      `indexed ${plural(total, "session")}${skipped ? `; skipped ${plural(skipped, "torn or over-long line")}` : ""}\n`,
    );
  },
};
