import { STATES } from "../../agents/open_signs.ts";
import { OpenSessions } from "../../store/open_sessions.ts";
import type { Command } from "../command.ts";
import { print, printJson } from "../view/terminal.ts";

export const command: Command = {
  about: 'Print one line such as "2 waiting, 1 busy", or nothing when no session waits or works. ' +
    "It is quick enough for a status bar or a prompt. Scripted runs count only while they wait.",
  flags: [{ name: "json", help: "print the number of sessions in each state, as one JSON object" }],
  run(args, store) {
    const open = store.part(OpenSessions).sightings().filter(({ headless, state }) => !headless || state === "waiting");
    const [waiting, busy, idle] = STATES.map((wanted) => open.filter(({ state }) => state === wanted).length);
    if (args.has("json")) return printJson([{ waiting, busy, idle }], false);
    const parts = Object.entries({ waiting, busy }).flatMap(([state, count]) => count > 0 ? `${count} ${state}` : []);
    if (parts.length > 0) print(`${parts.join(", ")}\n`);
  },
};
