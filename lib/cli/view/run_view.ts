import type { JsonObject } from "../../core/json.ts";
import { withTilde } from "../../core/paths.ts";
import { formatLocal } from "../../core/time.ts";
import type { Store } from "../../store/store.ts";
import type { Run } from "../../store/types.ts";
import { formatTime } from "./age.ts";
import { cleanBlock, cleanLine } from "./clean.ts";
import { textWidth } from "./columns.ts";
import type { Column } from "./table.ts";
import { fieldLines } from "./table.ts";
import { red, terminalWidth, yellow } from "./terminal.ts";
import { wrap } from "./width.ts";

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
  const fields = fieldLines({
    Dir: withTilde(run.cwd ?? run.session.dir ?? "-"),
    Date: formatLocal(run.time),
    ...more,
  });
  const text = cleanBlock(run.command).replace(/\n+$/, "").replace(/^(?=.)/gm, "    ");
  return `${yellow(cleanLine(`${noun} in ${run.session.hash || "-"}`))}\n${fields}\n${text}\n${lastLines(run)}`;
}

/** What a failed command printed last. The bar tells it from the command. */
function lastLines({ status, errors }: Run): string {
  if (!errors || (status !== "failed" && status !== "killed")) return "";
  const bar = "    | ";
  return `\n${wrap(cleanBlock(errors), terminalWidth() - bar.length).map((line) => `${red(bar)}${line}\n`).join("")}`;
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
