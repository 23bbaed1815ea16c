import type { CommandRecord } from "../index/commands.ts";
import type { Index } from "../index/database.ts";
import { type Session, sessionsById } from "../index/sessions.ts";
import type { JsonObject } from "../json.ts";
import { maskSecrets } from "../secrets.ts";
import { formatTime } from "./age.ts";
import { textWidth } from "./session_view.ts";
import type { Column } from "./table.ts";
import { red } from "./terminal.ts";

/** A command as people see it: masked, and with its session. */
export interface ShownRun extends CommandRecord {
  owner: Session;
}

export function shownRuns(index: Index, records: CommandRecord[]): ShownRun[] {
  const sessions = sessionsById(index, new Set(records.map(({ session }) => session)));
  return records.flatMap((record) => {
    const owner = sessions.get(record.session);
    return owner ? Object.assign(record, { owner, command: maskSecrets(record.command) }) : [];
  });
}

export function exitColumn(): Column<ShownRun> {
  return {
    header: "EXIT",
    cell: ({ exitCode }) => String(exitCode ?? "-"),
    paint: (text, { exitCode }) => exitCode ? red(text) : text,
    alignRight: true,
  };
}

export function commandColumn(): Column<ShownRun> {
  return { header: "COMMAND", cell: ({ command }) => command, maxWidth: textWidth() };
}

/** The fields that `xr --json` and `xj --json` share. */
export function runJson({ owner, time, cwd, command, exitCode, background, by }: ShownRun): JsonObject {
  const { id: session_id, hash, tool } = owner;
  return {
    session_id,
    hash,
    tool,
    ts: formatTime(time),
    cwd,
    command,
    exit_code: exitCode,
    background: !!background,
    by,
  };
}
