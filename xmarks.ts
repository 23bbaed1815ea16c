import { main } from "./lib/cli/main.ts";
import { findCommand } from "./lib/cli/table.ts";
import { ownName } from "./lib/core/paths.ts";
import { runProgram } from "./lib/entry.ts";

await runProgram((args) => {
  const name = ownName();
  return main(findCommand(name)?.short === name ? [name, ...args] : args);
});
