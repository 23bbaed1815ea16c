import { runHook } from "./lib/hooks/run.ts";

await runHook(Deno.args);
// Any other status would show an error in the agent, or block its prompt.
Deno.exit(0);
