import { plural } from "../../core/text.ts";
import { Upkeep } from "../../store/upkeep.ts";
import type { Command } from "../command.ts";
import { say } from "../view/terminal.ts";

export const command: Command = {
  about: "Rebuild the index from the transcripts. Every command keeps it current, so this is rarely needed.",
  flags: [],
  async run(_args, store) {
    await store.part(Upkeep).rebuildIndex();
    const [{ total }, { skippedLines: skipped }] = [await store.countSessions(), await store.health()];
    say(
      `indexed ${plural(total, "session")}${skipped ? `; skipped ${plural(skipped, "torn or over-long line")}` : ""}`,
    );
  },
};
