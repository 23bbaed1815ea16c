import { UserError } from "../../core/errors.ts";
import { env, isWindows } from "../../core/paths.ts";
import { findProgram } from "../../core/processes.ts";
import { countSessions, listSessions } from "../../index/query/sessions.ts";
import { query } from "../../store/store.ts";
import { sessionTable } from "../view/session_view.ts";
import { print, tell } from "../view/terminal.ts";
import { FzfFailed, pickWithFzf } from "./fzf.ts";
import { LISTED, listFooter, pickByNumber } from "./numbered.ts";
import { FIRST_ROWS } from "./rows.ts";
import { findSessions, parseSearch, typedForm } from "./search.ts";

/** Lets the user choose a session, starting from a search for `words`. Gives its id, or undefined if they cancel. */
export async function pickSession(words: string[]): Promise<string | undefined> {
  const typed = typedForm(words);
  const { found, stars, isEmpty } = await query({ depth: "sessions" }, (index) => {
    const found = findSessions(index, parseSearch(typed), FIRST_ROWS);
    const isEmpty = found.length === 0 && countSessions(index).total === 0;
    return { found, stars: listSessions(index, { starred: true }).map(({ hash }) => hash), isEmpty };
  });
  if (isEmpty) throw new UserError("no sessions yet; xl says where it looked");

  // Stdout tells nothing: the shell function captures it.
  const canAsk = Deno.stdin.isTerminal() && Deno.stderr.isTerminal();
  const fzf = canAsk && !isWindows && env("TERM") !== "dumb" && findProgram("fzf");
  try {
    if (fzf) return await pickWithFzf(fzf, typed, found, stars);
  } catch (error) {
    if (!(error instanceof FzfFailed)) throw error;
    tell("xg: fzf failed; the picker needs version 0.38 or later");
  }
  if (found.length === 0) throw new UserError(`no session matches "${words.join(" ")}"; xl lists them`);
  if (canAsk) return await pickByNumber(found);

  const shown = found.slice(0, LISTED);
  print(sessionTable(shown) + listFooter(shown, found));
  throw new UserError("there is no terminal to pick on; give one of these hashes: xg HASH");
}
