import { sessionKey } from "../../../core/session.ts";
import { OpenSessions } from "../../../store/open_sessions.ts";
import { Store } from "../../../store/store.ts";
import type { Args } from "../../args.ts";
import { dim, isOnTerminal, print, terminalSize } from "../../view/terminal.ts";
import { listOpen } from "./open.ts";

const PAUSE_MILLISECONDS = 1000;
const BELL = "\x07";
const [CLEAR_SCREEN, TO_TOP, CLEAR_LINE, CLEAR_BELOW] = ["\x1b[2J", "\x1b[H", "\x1b[2K", "\x1b[J"];

/** The result of one check. `states` changes only when a state does, while `text` also counts the seconds. */
interface Look {
  text: string;
  states: string;
  waits: string[];
}

/** Keeps `xl --open` current until it is interrupted. It changes no terminal mode, so nothing needs to be restored. */
export async function watchOpen(args: Args): Promise<never> {
  const redraws = isOnTerminal() && !args.has("json");
  let before: Look | undefined;
  while (true) {
    const now = await look(args);
    if (redraws) print((before ? "" : CLEAR_SCREEN) + screenOf(now.text));
    else if (now.states !== before?.states) print(`${now.text}\n`);
    // A bell in the middle of JSON would break its reader.
    if (before && !args.has("json") && now.waits.some((wait) => !before!.waits.includes(wait))) print(BELL);
    before = now;
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  }
}

async function look(args: Args): Promise<Look> {
  using store = new Store();
  const { sessions, text } = await listOpen(args, store);
  const open = sessions.map((session) => ({ key: sessionKey(session), ...store.part(OpenSessions).stateOf(session) }));
  const waits = open.filter(({ state }) => state === "waiting").map(({ key, since }) => `${key} ${since}`);
  return { text, waits, states: String([open.map(({ key, state }) => [key, state]), waits]) };
}

/** The text that overwrites the previous screen. Clearing the screen first would flicker. */
function screenOf(text: string): string {
  const lines = (text || "no session is open").trimEnd().split("\n");
  const shown = lines.slice(0, Math.max(1, terminalSize().rows - 1));
  const more = lines.length > shown.length ? `${lines.length - shown.length} more lines; ` : "";
  return TO_TOP + shown.map((line) => `${CLEAR_LINE}${line}\n`).join("") + CLEAR_BELOW + dim(`${more}Ctrl+C ends this`);
}
