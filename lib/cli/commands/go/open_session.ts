import type { Session } from "../../../core/session.ts";
import { OpenSessions } from "../../../store/open_sessions.ts";
import type { Store } from "../../../store/store.ts";
import { type Handover, printableCommand } from "../../shell_script.ts";
import { stateSentence } from "../../view/session_view.ts";
import { confirmOnStderr, tell } from "../../view/terminal.ts";
import { isOwnPane, paneOf, switchTo } from "./tmux.ts";

/**
 * Switches to an open session's tmux pane, or else says where it is. Returns what is left for the shell to do, or
 * undefined if the user wants a second copy. Pass `wantsChange` if they gave flags that a running session cannot take.
 */
export function visit(store: Store, session: Session, wantsChange: boolean): Handover | undefined {
  const { processes } = store.part(OpenSessions);
  const pid = store.part(OpenSessions).stateOf(session)?.pid;
  const pane = pid ? paneOf(pid, processes) : undefined;
  const terminal = pane ? `in tmux pane ${pane.name}` : pid && processes.terminalOf(pid)?.replace(/^/, "on ");
  const place = [terminal, pid && `in process ${pid}`].filter(Boolean).join(", ") || "in another terminal";
  const state = stateSentence(store, session);
  const verb = / (?:for|since) /.test(state?.split("(")[0] ?? "") ? "has been" : "is";
  const whereItIs = `xg: ${session.hash} is open ${place}${state ? `; it ${verb} ${state}` : ""}`;

  const isHere = pane && isOwnPane(pane);
  if (!pane || isHere || wantsChange) {
    tell(whereItIs + (isHere ? "\nthat is this pane; if you suspended it, fg brings it back" : ""));
    return confirmOnStderr("Start a second copy? The two will not see each other's messages.")
      ? undefined
      : { exitCode: 1 };
  }
  const launch = switchTo(pane);
  if (!launch || Deno.stdin.isTerminal()) return { launch };
  tell(`${whereItIs}\nto see it: ${printableCommand({ launch }).trim()}`);
  return {};
}
