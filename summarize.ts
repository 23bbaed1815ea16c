import { runBackgroundJob } from "./lib/background/run.ts";

Deno.exit(await runBackgroundJob(Deno.args));
