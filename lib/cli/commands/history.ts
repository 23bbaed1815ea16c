import { UsageError, UserError } from "../../core/errors.ts";
import { asEval, hasControls } from "../../shell_history/replay.ts";
import { Commands } from "../../store/commands.ts";
import type { Store } from "../../store/store.ts";
import type { Run } from "../../store/types.ts";
import type { Command } from "../command.ts";
import { FILTER_FLAGS, filterOf, patternOf } from "../filters.ts";
import { ageColumn, dirColumn, hashColumn } from "../view/columns.ts";
import { commandColumn, exitColumn, runDetails, runJson } from "../view/run_view.ts";
import { capRemark, footer, renderTable } from "../view/table.ts";
import { page, print, printJson } from "../view/terminal.ts";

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
    if (args.has("pick")) return await (await import("lib/cli/commands/history/pick.ts")).pick(args, store);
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
