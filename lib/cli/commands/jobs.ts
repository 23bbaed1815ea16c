import { statusNow } from "../../agents/live.ts";
import { UserError } from "../../core/errors.ts";
import { setting } from "../../core/settings.ts";
import { findCommands, listCommands } from "../../index/query/commands.ts";
import { hiddenCommands } from "../../store/command_filter.ts";
import { query } from "../../store/store.ts";
import type { Command } from "../command.ts";
import { FILTER_FLAGS, filterOf, lastRows, patternOf } from "../filters.ts";
import { jsonLine } from "../view/clean.ts";
import { commandColumn, exitColumn, runDetails, runJson, type ShownRun, shownRuns } from "../view/run_view.ts";
import { ageColumn, dirColumn, hashColumn } from "../view/session_view.ts";
import { capRemark, footer, renderTable } from "../view/table.ts";
import { green, page, print, red } from "../view/terminal.ts";

export const command: Command = {
  operands: "[WORD…]",
  maxWords: Infinity,
  about: "List the last 20 background jobs that agents started, oldest first. " +
    "Words must all occur in the command, its directory or its session's id; they lift the cap.",
  flags: [
    { name: "long", short: "l", help: "show the whole command and its output file" },
    { name: "all", short: "a", help: "show all jobs" },
    ...FILTER_FLAGS,
  ],
  async run(args) {
    const pattern = await patternOf(args);
    const isUncapped = pattern !== undefined || args.has("all") || args.has("starred");
    const limit = args.count("limit") ?? (isUncapped ? undefined : setting("jobs.limit") ?? 20);
    const hides = await hiddenCommands();
    const { jobs, total } = await query({ depth: "everything" }, (index) => {
      const wanted = { ...filterOf(args, index), jobs: true, hides };
      if (!pattern) {
        const { records, total } = findCommands(index, { ...wanted, limit });
        return { jobs: shownRuns(index, records), total };
      }
      const all = listCommands(index, wanted);
      const matches = pattern.test(all.map(({ command, cwd, session }) => `${command}\n${cwd}\n${session}`));
      const found = all.filter((_, at) => matches[at]);
      return { jobs: shownRuns(index, lastRows(found, limit)), total: found.length };
    });
    if (total === 0) throw new UserError(pattern ? "no background job matches" : "no background jobs found");

    if (args.has("reverse")) jobs.reverse();
    if (args.has("json")) {
      return print(
        jobs.map((job) => jsonLine({ ...runJson(job), status: statusOf(job), output: job.output })).join(""),
      );
    }
    const notes = footer([capRemark(jobs.length, total, "-a for all")]);
    await page((args.has("long") ? jobs.map(jobDetails).join("\n") : jobTable(jobs)) + notes);
  },
};

function statusOf({ status, owner }: ShownRun): string {
  return statusNow(status, owner);
}

function jobTable(jobs: ShownRun[]): string {
  const colours: Record<string, (text: string) => string> = { running: green, failed: red };
  return renderTable<ShownRun>([
    hashColumn(({ owner }: ShownRun) => owner),
    dirColumn(({ cwd, owner }: ShownRun) => cwd ?? owner.dir),
    { header: "STATUS", cell: statusOf, paint: (text) => colours[text]?.(text) ?? text },
    exitColumn(),
    commandColumn(),
    ageColumn(({ time }: ShownRun) => time),
  ], jobs);
}

function jobDetails(job: ShownRun): string {
  const status = `${statusOf(job)}${job.exitCode === null ? "" : `, exit ${job.exitCode}`}`;
  return runDetails(job, "job", { Status: status, Output: job.output ?? "-" });
}
