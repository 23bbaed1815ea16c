import { sessionKey } from "../../../core/session.ts";
import { Store } from "../../../store/store.ts";
import type { Args } from "../../args.ts";
import { dim, isOnTerminal, print, terminalSize } from "../../view/terminal.ts";
import { listOpen } from "./open.ts";

const PAUSE_MILLISECONDS = 1000;
const BELL = "\x07";
const [CLEAR_SCREEN, TO_TOP, CLEAR_LINE, CLEAR_BELOW] = ["\x1b[2J", "\x1b[H", "\x1b[2K", "\x1b[J"];

/** Keeps `xl --open` current until it is interrupted. It sets no mode that would have to be put back. */
export async function watchOpen(args: Args): Promise<never> {
  const redraws = isOnTerminal() && !args.has("json");
  let before: { states: string; waits: string[] } | undefined;
  while (true) {
    {
      using store = new Store();
      const { sessions, text } = await listOpen(args, store);
      const now = sessions.map((session) => ({ key: sessionKey(session), ...store.open.stateOf(session) }));
      const waits = now.filter(({ state }) => state === "waiting").map(({ key, since }) => `${key} ${since}`);
      const states = String([now.map(({ key, state }) => [key, state]), waits]);
      if (redraws) print((before ? "" : CLEAR_SCREEN) + screenOf(text));
      else if (states !== before?.states) print(`${text}\n`);
      // A bell in the middle of JSON would break its reader.
      if (before && !args.has("json") && waits.some((wait) => !before!.waits.includes(wait))) print(BELL);
      before = { states, waits };
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  }
}

/** Draws over the last screen, which does not flicker as clearing it would. */
function screenOf(text: string): string {
  const lines = (text || "no session is open").trimEnd().split("\n");
  const shown = lines.slice(0, Math.max(1, terminalSize().rows - 1));
  const more = lines.length > shown.length ? `${lines.length - shown.length} more lines; ` : "";
  return TO_TOP + shown.map((line) => `${CLEAR_LINE}${line}\n`).join("") + CLEAR_BELOW + dim(`${more}Ctrl+C ends this`);
}
