import type { JsonObject } from "../../core/json.ts";
import { withTilde } from "../../core/paths.ts";
import { maskSecrets } from "../../core/secrets/mask.ts";
import { formatLocal } from "../../core/time.ts";
import type { Index } from "../../index/db/database.ts";
import type { CommandRecord } from "../../index/query/commands.ts";
import { type Session, sessionsById } from "../../index/query/sessions.ts";
import { formatTime } from "./age.ts";
import { cleanBlock, cleanLine } from "./clean.ts";
import { textWidth } from "./session_view.ts";
import type { Column } from "./table.ts";
import { red, yellow } from "./terminal.ts";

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

/** The form of `-l`. The command is not wrapped, so that it can be copied. */
export function runDetails(run: ShownRun, noun: string, more: Record<string, string>): string {
  const fields = Object.entries({
    Dir: withTilde(run.cwd ?? run.owner.dir ?? "-"),
    Date: formatLocal(run.time),
    ...more,
  })
    .map(([name, value]) => `${`${name}:`.padEnd(9)}${cleanLine(value)}\n`);
  const text = cleanBlock(run.command).replace(/\n+$/, "").replace(/^(?=.)/gm, "    ");
  return `${yellow(cleanLine(`${noun} in ${run.owner.hash || "-"}`))}\n${fields.join("")}\n${text}\n`;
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
