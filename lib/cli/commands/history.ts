import { UsageError, UserError } from "../../core/errors.ts";
import { maskSecrets } from "../../core/secrets/mask.ts";
import { findCommands, listCommands } from "../../index/query/commands.ts";
import { asEval, expandsHistory, hasComment, hasControls } from "../../shell_history/replay.ts";
import { hiddenCommands } from "../../store/command_filter.ts";
import { query } from "../../store/store.ts";
import type { Args } from "../args.ts";
import type { Command } from "../command.ts";
import { FILTER_FLAGS, filterOf, patternOf } from "../filters.ts";
import { cleanLine, jsonLine } from "../view/clean.ts";
import { commandColumn, exitColumn, runDetails, runJson, type ShownRun, shownRuns } from "../view/run_view.ts";
import { ageColumn, dirColumn, hashColumn } from "../view/session_view.ts";
import { capRemark, footer, renderTable } from "../view/table.ts";
import { page, print, tell } from "../view/terminal.ts";

const DEFAULT_LIMIT = 20;

export const command: Command = {
  operands: "[WORD…]",
  maxWords: Infinity,
  about: "List the last 20 commands that agents ran, oldest first. " +
    "Words must all occur in the command.",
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
  async run(args) {
    if (args.has("pick")) return await pick(args);
    if (args.has("failed") && args.has("ok")) throw new UsageError("use either --failed or --ok");
    const isRaw = args.has("raw") || args.has("null");
    if (isRaw && args.has("json")) throw new UsageError("use either --raw or --json");
    const pattern = await patternOf(args);
    const isUncapped = args.has("all") || args.has("starred");
    const wanted = {
      pattern,
      outcome: (["failed", "ok"] as const).find((outcome) => args.has(outcome)),
      unique: args.has("unique"),
      hides: await hiddenCommands(),
      limit: args.count("limit") ?? (isUncapped ? undefined : DEFAULT_LIMIT),
    };
    const { runs, total } = await query({ depth: "everything" }, (index) => {
      const { records, total } = findCommands(index, { ...filterOf(args, index), ...wanted });
      return { runs: shownRuns(index, records), total };
    });
    if (total === 0) throw new UserError(pattern ? "no command matches" : "no commands found");

    if (args.has("reverse")) runs.reverse();
    if (args.has("json")) return print(runs.map((run) => jsonLine(runJson(run))).join(""));
    const capNote = capRemark(runs.length, total, "-a for all");
    if (isRaw) {
      if (capNote && !args.has("limit") && Deno.stderr.isTerminal()) tell(`xr: ${capNote}`);
      const end = args.has("null") ? "\0" : "\n";
      return print(runs.map(({ command }) => (hasControls(command) ? asEval(command) : command) + end).join(""));
    }
    const notes = footer([capNote]);
    await page((args.has("long") ? runs.map(commandDetails).join("\n") : commandTable(runs)) + notes);
  },
};

function commandTable(runs: ShownRun[]): string {
  return renderTable<ShownRun>([
    hashColumn(({ owner }: ShownRun) => owner),
    dirColumn(({ cwd, owner }: ShownRun) => cwd ?? owner.dir),
    exitColumn(),
    commandColumn(),
    ageColumn(({ time }: ShownRun) => time),
  ], runs);
}

function commandDetails(run: ShownRun): string {
  return runDetails(run, "command", { Exit: String(run.exitCode ?? "-"), By: `${run.by} (${run.owner.tool})` });
}

/** For the shell's key: prints the chosen command as a prompt of the kind that `--pick` names must have it. */
async function pick(args: Args): Promise<number> {
  const hides = await hiddenCommands();
  const records = await query({ depth: "everything" }, (index) => listCommands(index, { hides, unique: true }));
  const commands = records.reverse().map(({ command }) => maskSecrets(command));
  const { pickLine } = await import("../picker/pick_line.ts");
  const at = await pickLine(commands.map(cleanLine), cleanLine(args.allWords.join(" ")));
  const chosen = commands[at ?? -1];
  if (chosen === undefined) return 1;
  const prompt = args.text("pick");
  const isMisread = expandsHistory(chosen) || (prompt === "no-comments" && hasComment(chosen));
  print(isMisread && prompt !== "literal" ? asEval(chosen) : chosen);
  return 0;
}
