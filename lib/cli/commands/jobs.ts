import { UserError } from "../../core/errors.ts";
import { Commands } from "../../store/commands.ts";
import type { Store } from "../../store/store.ts";
import type { Run } from "../../store/types.ts";
import type { Command } from "../command.ts";
import { FILTER_FLAGS, filterOf, lastRows, patternOf } from "../filters.ts";
import { ageColumn, dirColumn, hashColumn } from "../view/columns.ts";
import { commandColumn, exitColumn, runDetails, runJson } from "../view/run_view.ts";
import { capRemark, footer, renderTable } from "../view/table.ts";
import { green, page, printJson, red } from "../view/terminal.ts";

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
  async run(args, store) {
    const pattern = await patternOf(args);
    const isUncapped = pattern !== undefined || args.has("all") || args.has("starred") || args.has("session");
    const limit = args.count("limit") ?? (isUncapped ? undefined : store.settings.get("jobs.limit") ?? 20);
    const all = await store.part(Commands).find({
      ...await filterOf(args, store),
      jobs: true,
      limit: pattern ? undefined : limit,
    });
    const matches = pattern?.test(all.runs.map(({ command, cwd, session }) => `${command}\n${cwd}\n${session.id}`));
    const found = all.runs.filter((_, at) => matches?.[at] ?? true);
    const [jobs, total] = [lastRows(found, limit), pattern ? found.length : all.total];
    if (total === 0) throw new UserError(pattern ? "no background job matches" : "no background jobs found");

    if (args.has("reverse")) jobs.reverse();
    const capNote = capRemark(jobs.length, total, "-a for all");
    if (args.has("json")) {
      const rows = jobs.map((job) => ({ ...runJson(job), status: job.status, output: job.output }));
      return printJson(rows, !args.has("limit") && capNote && `xj: ${capNote}`);
    }
    await page((args.has("long") ? jobs.map(jobDetails).join("\n") : jobTable(store, jobs)) + footer([capNote]));
  },
};

function jobTable(store: Store, jobs: Run[]): string {
  const colours: Record<string, (text: string) => string> = { running: green, failed: red };
  return renderTable<Run>([
    hashColumn(({ session }: Run) => session),
    dirColumn(({ cwd, session }: Run) => cwd ?? session.dir),
    { header: "STATUS", cell: ({ status }) => status, paint: (text) => colours[text]?.(text) ?? text },
    exitColumn(),
    commandColumn(store),
    ageColumn(({ time }: Run) => time),
  ], jobs);
}

function jobDetails(job: Run): string {
  const status = `${job.status}${job.exitCode === null ? "" : `, exit ${job.exitCode}`}`;
  return runDetails(job, "job", { Status: status, Output: job.output ?? "-" });
}
