import { UsageError, UserError } from "../../core/errors.ts";
import { asEval, expandsHistory, hasComment, hasControls } from "../../shell_history/replay.ts";
import { Commands } from "../../store/commands.ts";
import type { Store } from "../../store/store.ts";
import type { Run } from "../../store/types.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { FILTER_FLAGS, filterOf, patternOf } from "../filters.ts";
import { forFzf } from "../picker/look.ts";
import { pickLine } from "../picker/pick_line.ts";
import { formatShortAge } from "../view/age.ts";
import { cleanLine } from "../view/clean.ts";
import { dirLabels } from "../view/names.ts";
import { commandColumn, exitColumn, runDetails, runJson } from "../view/run_view.ts";
import { ageColumn, dirColumn, hashColumn } from "../view/session_view.ts";
import { capRemark, footer, renderTable } from "../view/table.ts";
import { dim, page, print, printJson, red, terminalWidth } from "../view/terminal.ts";
import { displayWidth, fitTo } from "../view/width.ts";

const DEFAULT_LIMIT = 20;

export const command: Command = {
  operands: "[WORD…]",
  maxWords: Infinity,
  about: "List the last 20 commands that agents ran, oldest first. " +
    "Words must all occur in the command. -a, -s, --session, --raw and -0 lift the cap.",
  flags: [
    { name: "long", short: "l", help: "show the whole command" },
    { name: "all", short: "a", help: "show all commands" },
    { name: "failed", help: "only commands that failed or were killed" },
    { name: "ok", help: "only commands that succeeded" },
    { name: "unique", short: "u", help: "only the last run of each command" },
    { name: "raw", help: "print the bare commands" },
    { name: "null", short: "0", help: "like --raw, but end each command with NUL" },
    ...FILTER_FLAGS,
    { name: "pick", value: "PROMPT" },
  ],
  async run(args, store) {
    if (args.has("pick")) return await pick(args, store);
    if (args.has("failed") && args.has("ok")) throw new UsageError("use either --failed or --ok");
    const isRaw = args.has("raw") || args.has("null");
    if (isRaw && args.has("json")) throw new UsageError("use either --raw or --json");
    const pattern = await patternOf(args);
    const isUncapped = isRaw || ["all", "starred", "session"].some((flag) => args.has(flag));
    const wanted = {
      pattern,
      outcome: (["failed", "ok"] as const).find((outcome) => args.has(outcome)),
      unique: args.has("unique"),
      limit: args.count("limit") ?? (isUncapped ? undefined : DEFAULT_LIMIT),
    };
    const { runs, total } = await store.part(Commands).find({ ...await filterOf(args, store), ...wanted });
    if (total === 0) throw new UserError(pattern ? "no command matches" : "no commands found");

    if (args.has("reverse")) runs.reverse();
    const capNote = capRemark(runs.length, total, "-a for all");
    if (args.has("json")) return printJson(runs.map(runJson), !args.has("limit") && capNote && `xr: ${capNote}`);
    if (isRaw) {
      const end = args.has("null") ? "\0" : "\n";
      return print(runs.map(({ command }) => (hasControls(command) ? asEval(command) : command) + end).join(""));
    }
    const notes = footer([capNote]);
    await page((args.has("long") ? runs.map(commandDetails).join("\n") : commandTable(store, runs)) + notes);
  },
};

function commandTable(store: Store, runs: Run[]): string {
  return renderTable<Run>([
    hashColumn(({ session }: Run) => session),
    dirColumn(({ cwd, session }: Run) => cwd ?? session.dir),
    exitColumn(),
    commandColumn(store),
    ageColumn(({ time }: Run) => time),
  ], runs);
}

function commandDetails(run: Run): string {
  return runDetails(run, "command", { Exit: String(run.exitCode ?? "-"), By: `${run.by} (${run.session.tool})` });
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

/** Serves the shell's key binding: prints the chosen command, quoted for the kind of prompt that `--pick` names. */
async function pick(args: Args, store: Store): Promise<number> {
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
