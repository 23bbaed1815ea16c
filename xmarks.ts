import { main } from "./lib/cli/main.ts";
import { runProgram } from "./lib/entry.ts";

await runProgram(main);
