import { main } from "./lib/cli/main.ts";
import { COMMANDS } from "./lib/cli/table.ts";
import { ownName } from "./lib/core/paths.ts";
import { runProgram } from "./lib/entry.ts";

runProgram((args) => {
  const name = ownName();
  return main(COMMANDS.some(({ short }) => short === name) ? [name, ...args] : args);
});
