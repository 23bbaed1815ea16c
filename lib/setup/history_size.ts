// A full history has no room for agents' commands, and the stock sizes fill up within weeks.
import { readText } from "../core/files.ts";
import { withTilde } from "../core/paths.ts";
import { type Shell, shellNote } from "../shell_history/shell_note.ts";
import { sizeAssignment, sizeSetIn, sizesIn, STOCK_SIZES } from "../shell_history/size.ts";
import { HISTORY_FORMATS } from "../shell_history/target.ts";
import type { Change } from "./change.ts";
import { type RcFile, readRc, writeRc } from "./rc_file.ts";

const RAISED_SIZE = 50_000;
/** This comment ends each line that setup changed or added. The line's earlier text follows it. */
const MARKER = " # raised by xmarks setup from:";
const RAISED_LINE = new RegExp(`^(.*)${MARKER}(?: (.*))?(\\r?\\n?)`, "gm");
const SYSTEM_ZSHRC = ["/etc/zshrc", "/etc/zsh/zshrc"];

/**
 * The lines for an rc file that sets no size. They leave alone a size that a framework or the system has raised. They
 * also leave an unset HISTFILESIZE to follow HISTSIZE, because assigning it cuts the file at once, before a profile
 * could lift the limit.
 */
const RAISING_LINES: Partial<Record<Shell, string>> = {
  bash: `case \${HISTSIZE-500}:\${HISTFILESIZE-} in 500: | 1000: | 500:${RAISED_SIZE}) HISTSIZE=${RAISED_SIZE} ;; ` +
    `500:500 | 1000:500 | 1000:1000 | 1000:2000) HISTSIZE=${RAISED_SIZE} HISTFILESIZE=${RAISED_SIZE} ;; esac`,
  zsh: `(( SAVEHIST != 1000 || HISTSIZE > 2000 )) || HISTSIZE=${RAISED_SIZE} SAVEHIST=${RAISED_SIZE}`,
};

export function planLargerHistory({ shell, path }: RcFile): Change | undefined {
  const rc = readRc(path);
  if (!RAISING_LINES[shell] || rc.includes(MARKER) || !hasStockSize(shell, sizesIn(shell, rc))) return undefined;
  // bash cuts the file as soon as HISTFILESIZE is assigned, so a later line would come too late.
  let raised = rc.replace(/^.*[^\\\r\n]$/gm, (line) => {
    return withRaisedSizes(shell, line) === line ? line : `${withRaisedSizes(shell, line)}${MARKER} ${line}`;
  });
  const isEnough = shell === "bash" ? raised.includes(`HISTSIZE=${RAISED_SIZE}`) : raised !== rc;
  if (!isEnough) raised = `${raised.replace(/(?<=[^\n])$/, "\n")}${RAISING_LINES[shell]}${MARKER}\n`;
  return {
    what: `raise ${shell}'s history from its stock size to ${RAISED_SIZE} entries in ${withTilde(path)}, ` +
      "so that agents' commands have room",
    apply: () => writeRc(path, raised),
  };
}

function withRaisedSizes(shell: Shell, line: string): string {
  return line.replace(sizeAssignment(shell), `$1${RAISED_SIZE}`);
}

function hasStockSize(shell: Shell, sizesInRc: number[]): boolean {
  const isStock = (sizes: (number | undefined)[]): boolean => sizes.every((size) => STOCK_SIZES.includes(size ?? 0));
  const note = shellNote(shell);
  if (!isStock(sizesInRc) || (note?.options.some((option) => option.startsWith("size=")) && !isStock([note.size]))) {
    return false;
  }
  // Without a setting from somewhere, zsh saves no history at all.
  return shell === "bash" || sizesInRc.length > 0 || note?.size !== undefined ||
    SYSTEM_ZSHRC.some((path) => sizesIn(shell, readRc(path)).length > 0);
}

/** True if the rc file has a size from setup that must stay, because the history has outgrown the earlier one. */
export function keepsLargerHistory({ shell, path }: RcFile): boolean {
  const rc = readRc(path);
  if (!rc.includes(MARKER)) return false;
  const history = readText(shellNote(shell)?.path || HISTORY_FORMATS[shell].defaultPath()) ?? "";
  return history.split("\n").length > (sizeSetIn(shell, withStockSize(shell, rc)) ?? Math.min(...STOCK_SIZES));
}

export function planStockHistory(rcFile: RcFile): Change | undefined {
  const rc = readRc(rcFile.path);
  if (!rc.includes(MARKER) || keepsLargerHistory(rcFile)) return undefined;
  return {
    what: `give the history its earlier size in ${withTilde(rcFile.path)}`,
    apply: () => writeRc(rcFile.path, withStockSize(rcFile.shell, rc), "undoing"),
  };
}

/** Puts the earlier sizes back. From a line that the user has edited since, it removes only our comment. */
function withStockSize(shell: Shell, rc: string): string {
  return rc.replace(RAISED_LINE, (_, now: string, before: string = "", ending: string) => {
    const isOurs = now === (before ? withRaisedSizes(shell, before) : RAISING_LINES[shell]);
    return !isOurs ? now + ending : before && before + ending;
  });
}
