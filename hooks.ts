import { runProgram } from "./lib/entry.ts";
import { runHook } from "./lib/hooks/run.ts";

// Any status but 0 would show an error in the agent, or block its prompt.
runProgram((args) => runHook(args).then(() => 0, () => 0));
