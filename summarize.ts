import { runProgram } from "./lib/entry.ts";
import { runBackgroundJob } from "./lib/hooks/job.ts";

await runProgram(runBackgroundJob);
