import { UserError } from "../../core/errors.ts";
import { env, isWindows } from "../../core/paths.ts";
import { findProgram } from "../../core/processes.ts";
import { prepareRanking } from "../../recall/best.ts";
import type { Store } from "../../store/store.ts";
import type { Args } from "../args.ts";
import { sessionTable } from "../view/session_view.ts";
import { print, tell } from "../view/terminal.ts";
import { FzfFailed, pickWithFzf } from "./fzf.ts";
import { findListed, LISTED, listFooter, pickByNumber } from "./numbered.ts";
import { noMatch } from "./rows.ts";
import { scopeOf } from "./scope.ts";
import { parseSearch, SIGNS, typedForm } from "./search.ts";

/** Lets the user choose a session, starting from the words and filters. Gives its key, or undefined if they cancel. */
export async function pickSession(store: Store, args: Args): Promise<string | undefined> {
  if ((await store.countSessions()).total === 0) throw new UserError("no sessions yet; xl says where it looked");
  const scope = await scopeOf(args, store);
  const signs = Object.entries(SIGNS).flatMap(([flag, sign]) => args.has(flag) ? `${sign} ` : []).join("");
  const typed = signs + typedForm(args.words);

  // Stdout is not checked, because the shell function captures it.
  const canAsk = Deno.stdin.isTerminal() && Deno.stderr.isTerminal();
  if (canAsk || args.words.length > 0) await prepareRanking(store);
  const fzf = canAsk && !isWindows && env("TERM") !== "dumb" && findProgram("fzf");
  try {
    if (fzf) return await pickWithFzf(store, fzf, scope, typed).finally(() => store.outdate());
  } catch (error) {
    if (!(error instanceof FzfFailed)) throw error;
    tell("xg: fzf failed; the picker needs version 0.38 or later");
  }
  const found = await findListed(store, scope, typed);
  if (found.sessions.length === 0) {
    throw new UserError(`${noMatch(scope, parseSearch(typed), args.words.join(" "))}; xl lists them`);
  }
  if (canAsk) return await pickByNumber(store, scope, signs, found);

  const shown = found.sessions.slice(0, LISTED);
  print(sessionTable(store, shown) + listFooter(shown, found));
  throw new UserError("there is no terminal to pick on; give one of these hashes: xg HASH");
}
