import { oldCopies, type OldCopy, removeCopies } from "../../archive/prune.ts";
import { parsePeriod } from "../../core/dates/period.ts";
import { UsageError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { formatLocal } from "../../core/time.ts";
import type { Command } from "../command.ts";
import { sessionTable } from "../view/session_view.ts";
import { formatSize } from "../view/size.ts";
import { confirm, print, say } from "../view/terminal.ts";

export const command: Command = {
  about: "Free space by removing the kept copies of unstarred sessions whose last message is older than AGE. " +
    "Starred sessions and the agents' own transcripts are never touched.",
  flags: [
    { name: "older-than", value: "AGE", help: "such as 90d, 6mo, 1y or 2026-07-20" },
    { name: "dry-run", help: "list the sessions and remove nothing" },
    { name: "yes", short: "y", help: "do not ask" },
  ],
  async run(args, store) {
    const age = args.text("older-than");
    const time = parsePeriod(age ?? "")?.first;
    if (time === undefined) {
      throw new UsageError(`give an age such as --older-than 90d, 6mo or 2026-07-20${age ? `, not "${age}"` : ""}`);
    }
    if (/^\d+[sm]$/.test(age!)) {
      throw new UsageError(
        `"${age}" would mean ${age!.endsWith("m") ? "minutes" : "seconds"}; for months write ${parseInt(age!)}mo`,
      );
    }
    const sessions = [
      ...await store.sessions({ withUnlisted: true }),
      ...await store.sessions({ withUnlisted: true, removed: true }),
    ];
    const copies = oldCopies(sessions, time);
    const cutOff = `last message before ${formatLocal(time)}`;
    if (copies.length === 0) return say(`no kept copy of an unstarred session has its ${cutOff}`);
    if (args.has("dry-run")) {
      const listed = copies.flatMap(({ session }) => session ?? []).sort((a, b) => a.updated! - b.updated!);
      print(sessionTable(store, listed));
      return say(`would remove ${summary(copies)}, ${cutOff}`);
    }
    if (!args.has("yes") && !confirm(`remove ${summary(copies)}, ${cutOff}?`)) {
      print("aborted; -y removes them without asking\n");
      return 1;
    }
    say(`removed ${summary(await removeCopies(copies))}, ${cutOff}`);
    // Their text leaves the index now, not with the next command.
    await store.refresh();
  },
};

function summary(copies: OldCopy[]): string {
  const size = formatSize(copies.reduce((sum, { bytes }) => sum + bytes, 0));
  const last = copies.filter(({ isLast }) => isLast).length;
  return `${plural(copies.length, "kept session")} (${size}${last > 0 ? `; ${last} with no other copy` : ""})`;
}
