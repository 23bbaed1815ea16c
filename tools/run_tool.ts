import { UserError } from "../lib/core/errors.ts";
import { toText } from "../lib/core/files.ts";

/** Runs a program quietly. If it fails, its words become the error. */
export function runTool(program: string, args: string[], cwd?: string): void {
  const { success, stderr } = new Deno.Command(program, { args, cwd, env: { NO_COLOR: "1" } }).outputSync();
  if (!success) throw new UserError(toText(stderr).trim());
}
