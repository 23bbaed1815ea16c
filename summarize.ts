import { runBackgroundJob } from "./lib/background/run.ts";
import { runProgram } from "./lib/entry.ts";

await runProgram(runBackgroundJob);
