import { asEval, expandsHistory, hasComment } from "../../../shell_history/replay.ts";
import { Commands } from "../../../store/commands.ts";
import type { Store } from "../../../store/store.ts";
import type { Run } from "../../../store/types.ts";
import type { Args } from "../../args.ts";
import { forFzf } from "../../picker/look.ts";
import { pickLine } from "../../picker/pick_line.ts";
import { formatShortAge } from "../../view/age.ts";
import { cleanLine } from "../../view/clean.ts";
import { dirLabels } from "../../view/names.ts";
import { dim, print, red, terminalWidth } from "../../view/terminal.ts";
import { displayWidth, fitTo } from "../../view/width.ts";

/** Serves the shell's key binding: prints the chosen command, quoted for the kind of prompt that `--pick` names. */
export async function pick(args: Args, store: Store): Promise<number> {
  const runs = (await store.part(Commands).find({ unique: true })).runs.reverse();
  const [header, ...lines] = forFzf(() => pickerLines(runs)).split("\n");
  const at = await pickLine(header, lines, cleanLine(args.allWords.join(" ")));
  const chosen = runs[at ?? -1]?.command;
  if (chosen === undefined) return 1;
  const prompt = args.text("pick");
  const isMisread = expandsHistory(chosen) || (prompt === "no-comments" && hasComment(chosen));
  print(isMisread && prompt !== "literal" ? asEval(chosen) : chosen);
  return 0;
}

/** A header and a line for each command, which stays whole so that all of it can be searched. */
function pickerLines(runs: Run[]): string {
  const now = Date.now();
  const dirs = dirLabels(
    runs.map(({ cwd, session }) => cwd || session.dir || "-"),
    Math.min(28, Math.round(terminalWidth() / 5)),
  );
  const width = Math.max("DIR".length, ...[...new Set(dirs)].map(displayWidth));
  const facts = (age: string, dir: string): string => `${age.padStart(6)}  ${fitTo(dir, width)}  `;
  const lines = runs.map(({ time, exitCode, command }, nth) => {
    const exit = (exitCode ? red : dim)(String(exitCode ?? "-").padStart("EXIT".length));
    return `\n${dim(facts(formatShortAge(time, now), dirs[nth]))}${exit} \t${cleanLine(command)}`;
  });
  return `${facts("AGE", "DIR")}EXIT \tCOMMAND${lines.join("")}`;
}
