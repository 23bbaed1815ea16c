import { toBytes, toText } from "../../core/files.ts";
import { env, programPath } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import type { Store } from "../../store/store.ts";
import { keyOfRow, pickerText } from "./rows.ts";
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

/** These undo what in FZF_DEFAULT_OPTS would change the order or the answer. The user's colours and keys stay. */
export const FZF_RESETS: string[] = RESET_OPTIONS.map((name) => `--no-${name}`);

// The program's path comes in a variable, because fzf would read brackets and braces in it as its own syntax.
const CALL = '"$XMARKS_PICKER" picker';
const ROWS = `${CALL} rows -- {q}`;

/** Everything here is understood by fzf 0.38. */
const OPTIONS = [
  ...FZF_RESETS,
  ...["--disabled", "--ansi", "--layout=reverse", "--info=inline", "--prompt=search> "],
  ...["--delimiter=\t", "--with-nth=2..", "--header-lines=1"],
  "--header=Enter resume   ^S star   ^T this project   ^O read   ^/ preview   Esc leave",
  `--preview=${CALL} preview -- {1} {q}`,
  "--preview-window=right,45%,border-left,nohidden,nowrap,<64(down,50%,border-top)",
  `--bind=change:first+reload(${ROWS})`,
  `--bind=ctrl-s:execute-silent(${CALL} star -- {1})+reload-sync(${ROWS})`,
  `--bind=ctrl-t:transform-query(${CALL} here -- {q})`,
  `--bind=ctrl-o:execute(${CALL} read -- {1} >/dev/tty)`,
  "--bind=ctrl-/:toggle-preview,enter:accept-non-empty",
];

const STARS_VARIABLE = "XMARKS_PICKER_STARS";

/** The starred hashes at the start. They decide the order, so that starring moves no row away from the cursor. */
export function starsAtStart(): string[] {
  return JSON.parse(env(STARS_VARIABLE) ?? "[]");
}

async function feed(input: WritableStream<Uint8Array>, texts: AsyncIterable<string>): Promise<void> {
  const writer = input.getWriter();
  try {
    for await (const text of texts) await writer.write(toBytes(text));
  } finally {
    await writer.close();
  }
}

/** Shows `found` in fzf, which asks `xmarks picker` for all that follows. Undefined if the user leaves. */
export async function pickWithFzf(
  store: Store,
  fzf: string,
  typed: string,
  found: Session[],
  stars: string[],
): Promise<string | undefined> {
  const child = new Deno.Command(fzf, {
    args: [...OPTIONS, `--query=${typed}`],
    env: {
      // fzf runs its commands with SHELL, and quotes for it.
      SHELL: "/bin/sh",
      // Without -F and -X, less stays open on a short conversation too, and leaves nothing on the screen.
      PAGER: env("PAGER") ?? "less",
      LESS: "R",
      XMARKS_PICKER: programPath("xmarks"),
      [STARS_VARIABLE]: JSON.stringify(stars),
    },
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  // Ctrl+C in the pager must not end this process under fzf.
  const ignore = (): void => {};
  Deno.addSignalListener("SIGINT", ignore);
  const fed = feed(child.stdin, pickerText(store, found, parseSearch(typed), stars));
  const [{ code, stdout }] = await Promise.all([child.output(), fed.catch(() => {/* fzf stopped reading. */})]);
  Deno.removeSignalListener("SIGINT", ignore);
  if (code === 2) throw new FzfFailed();
  const key = /^(\S+)\t/m.exec(toText(stdout))?.[1];
  return code === 0 && key ? keyOfRow(key) : undefined;
}
