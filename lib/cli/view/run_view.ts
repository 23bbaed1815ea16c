import type { JsonObject } from "../../core/json.ts";
import { withTilde } from "../../core/paths.ts";
import { formatLocal } from "../../core/time.ts";
import type { Store } from "../../store/store.ts";
import type { Run } from "../../store/types.ts";
import { formatTime } from "./age.ts";
import { cleanBlock, cleanLine } from "./clean.ts";
import { textWidth } from "./session_view.ts";
import type { Column } from "./table.ts";
import { red, yellow } from "./terminal.ts";

export function exitColumn(): Column<Run> {
  return {
    header: "EXIT",
    cell: ({ exitCode }) => String(exitCode ?? "-"),
    paint: (text, { exitCode }) => exitCode ? red(text) : text,
    alignRight: true,
  };
}

export function commandColumn(store: Store): Column<Run> {
  return { header: "COMMAND", cell: ({ command }) => command, maxWidth: textWidth(store) };
}

/** The form of `-l`. The command is not wrapped, so that it can be copied. */
export function runDetails(run: Run, noun: string, more: Record<string, string>): string {
  const fields = Object.entries({
    Dir: withTilde(run.cwd ?? run.session.dir ?? "-"),
    Date: formatLocal(run.time),
    ...more,
  })
    .map(([name, value]) => `${`${name}:`.padEnd(9)}${cleanLine(value)}\n`);
  const text = cleanBlock(run.command).replace(/\n+$/, "").replace(/^(?=.)/gm, "    ");
  return `${yellow(cleanLine(`${noun} in ${run.session.hash || "-"}`))}\n${fields.join("")}\n${text}\n`;
}

/** The fields that `xr --json` and `xj --json` share. */
export function runJson({ session, time, cwd, command, exitCode, background, by }: Run): JsonObject {
  const { id: session_id, hash, tool } = session;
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
