import { UserError } from "../../core/errors.ts";
import { env, isWindows } from "../../core/paths.ts";
import { findProgram } from "../../core/processes.ts";
import type { Store } from "../../store/store.ts";
import { sessionTable } from "../view/session_view.ts";
import { print, tell } from "../view/terminal.ts";
import { FzfFailed, pickWithFzf } from "./fzf.ts";
import { LISTED, listFooter, pickByNumber } from "./numbered.ts";
import { FIRST_ROWS } from "./rows.ts";
import { findSessions, parseSearch, typedForm } from "./search.ts";

/** Lets the user choose a session, starting from a search for `words`. Gives its key, or undefined if they cancel. */
export async function pickSession(store: Store, words: string[]): Promise<string | undefined> {
  const typed = typedForm(words);
  const found = await findSessions(store, parseSearch(typed), "sessions", FIRST_ROWS);
  const isEmpty = found.length === 0 && (await store.countSessions()).total === 0;
  const stars = (await store.sessions({ starred: true })).map(({ hash }) => hash);
  if (isEmpty) throw new UserError("no sessions yet; xl says where it looked");

  // Stdout tells nothing: the shell function captures it.
  const canAsk = Deno.stdin.isTerminal() && Deno.stderr.isTerminal();
  const fzf = canAsk && !isWindows && env("TERM") !== "dumb" && findProgram("fzf");
  try {
    if (fzf) return await pickWithFzf(store, fzf, typed, found, stars).finally(() => store.outdate());
  } catch (error) {
    if (!(error instanceof FzfFailed)) throw error;
    tell("xg: fzf failed; the picker needs version 0.38 or later");
  }
  if (found.length === 0) throw new UserError(`no session matches "${words.join(" ")}"; xl lists them`);
  if (canAsk) return await pickByNumber(store, found);

  const shown = found.slice(0, LISTED);
  print(sessionTable(store, shown) + listFooter(shown, found));
  throw new UserError("there is no terminal to pick on; give one of these hashes: xg HASH");
}
