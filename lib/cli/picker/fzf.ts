import { toBytes, toText } from "../../core/files.ts";
import { env, programPath } from "../../core/paths.ts";
import type { Store } from "../../store/store.ts";
import { listWidth, PREVIEW_WINDOW } from "./look.ts";
import { keyOfRow, pickerText } from "./rows.ts";
import { type Scope, SCOPE_VARIABLE } from "./scope.ts";
import { parseSearch } from "./search.ts";

/** fzf could not run, so the user has not been asked. */
export class FzfFailed extends Error {}

const RESET_OPTIONS = [
  "multi",
  "print-query",
  "print0",
  "read0",
  "expect",
  "select-1",
  "exit-0",
  "tac",
  "height",
  "hscroll",
];

/** These override the options in FZF_DEFAULT_OPTS that would change the order or the answer. Colours and keys stay. */
export const FZF_RESETS: string[] = RESET_OPTIONS.map((name) => `--no-${name}`);

// The program's path comes in a variable, because fzf would read brackets and braces in it as its own syntax.
const CALL = '"$XMARKS_PICKER" picker';
const ROWS = `${CALL} rows -- {q}`;
const REDRAW = `reload-sync(${ROWS})+refresh-preview`;
const TERMINAL = "</dev/tty >/dev/tty 2>&1";

/** Everything here is understood by fzf 0.38. */
const OPTIONS = [
  ...FZF_RESETS,
  ...["--disabled", "--ansi", "--layout=reverse", "--info=inline", "--prompt=search> "],
  ...["--delimiter=\t", "--with-nth=2..", "--header-lines=1"],
  `--preview=${CALL} preview -- {1} {q}`,
  `--preview-window=${PREVIEW_WINDOW}`,
  `--bind=change:first+reload(${ROWS})`,
  `--bind=ctrl-s:execute-silent(${CALL} star -- {1})+${REDRAW}`,
  `--bind=ctrl-e:execute(${CALL} note -- {1} ${TERMINAL})+${REDRAW}`,
  `--bind=ctrl-x:execute(${CALL} delete -- {1} ${TERMINAL})+${REDRAW}`,
  `--bind=ctrl-t:transform-query(${CALL} here -- {q})`,
  `--bind=ctrl-f:transform-query(${CALL} stars -- {q})`,
  `--bind=ctrl-o:execute(${CALL} read -- {1} >/dev/tty)`,
  "--bind=ctrl-/:toggle-preview,enter:accept-non-empty",
];

const KEYS = ["Enter resume", "^O read", "^S star", "^E note", "^X delete", "^T project", "^F stars", "^/ preview"];

/** As many of the keys as fit on one line. */
function keyHints(room: number): string {
  const lines = KEYS.map((_, last) => KEYS.slice(0, last + 1).join("  "));
  return lines.findLast((line) => line.length <= room) ?? KEYS[0];
}

async function feed(input: WritableStream<Uint8Array>, texts: AsyncIterable<string>): Promise<void> {
  const writer = input.getWriter();
  try {
    for await (const text of texts) await writer.write(toBytes(text));
  } finally {
    await writer.close();
  }
}

/** Runs the picker in fzf, which calls `xmarks picker` for every update. Returns a key, or undefined if cancelled. */
export async function pickWithFzf(
  store: Store,
  fzf: string,
  scope: Scope,
  typed: string,
): Promise<string | undefined> {
  const child = new Deno.Command(fzf, {
    args: [...OPTIONS, `--header=${keyHints(listWidth(scope.columns))}`, `--query=${typed}`],
    env: {
      // fzf runs its commands with SHELL, and quotes for it.
      SHELL: "/bin/sh",
      // Without -F and -X, less stays open on a short conversation too, and leaves nothing on the screen.
      PAGER: env("PAGER") ?? "less",
      LESS: "R",
      XMARKS_PICKER: programPath("xmarks"),
      [SCOPE_VARIABLE]: JSON.stringify(scope),
    },
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  // Ctrl+C in the pager must not end this process under fzf.
  const ignore = (): void => {};
  Deno.addSignalListener("SIGINT", ignore);
  const fed = feed(child.stdin, pickerText(store, scope, parseSearch(typed)));
  const [{ code, stdout }] = await Promise.all([child.output(), fed.catch(() => {/* fzf stopped reading. */})]);
  Deno.removeSignalListener("SIGINT", ignore);
  if (code === 2) throw new FzfFailed();
  const key = /^(\S+)\t/m.exec(toText(stdout))?.[1];
  return code === 0 && key ? keyOfRow(key) : undefined;
}
