import { withTilde, workingDir } from "../../core/paths.ts";
import type { Command } from "../command.ts";
import { currentSession, sessionsHere } from "../resolve.ts";
import { cleanLine } from "../view/clean.ts";
import { say, terminalWidth } from "../view/terminal.ts";
import { truncate } from "../view/width.ts";

export const command: Command = {
  about: "Say whether this session is starred, or outside one, any session of exactly this directory. " +
    "Exits 0 for yes and 1 for no.",
  flags: [],
  async run(_args, store) {
    const current = await currentSession(store);
    const starred = current ? [current].filter(({ starred }) => starred) : await sessionsHere(store, { starred: true });
    const place = current ? undefined : withTilde(workingDir());
    const yes = place ? `starred in ${place}:` : "this session is starred:";
    const no = place ? `no starred sessions in ${place}` : "this session is not starred";
    const rows = starred.map(({ hash, title }) =>
      `  ${hash}  (${truncate(cleanLine(title ?? "-"), terminalWidth() - hash.length - 6)})`
    );
    say([starred.length > 0 ? yes : no, ...rows].map(cleanLine).join("\n"));
    return starred.length > 0 ? 0 : 1;
  },
};
