// Running the installed opencode. Versions 1 and 2 have one name, but their commands differ.
import { messageOf, UserError } from "../../core/errors.ts";
import { toText } from "../../core/files.ts";
import { clip, oneLine } from "../../core/text.ts";
import type { Launch } from "../agent.ts";
import { commandOf } from "../shared/launch.ts";

/** How the installed release stores its sessions: in JSON files, or in the tables of version 1 or 2. */
export type Generation = "files" | 1 | 2;

/** A program that is missing or does not tell counts as version 1, which never creates a session on a resume. */
export function installedGeneration(): Generation {
  try {
    const said = toText(new Deno.Command("opencode", { args: ["--version"], stdin: "null" }).outputSync().stdout)
      .trim();
    // Builds of other channels are numbered 0.0.0, but version 2 puts its name first.
    if (/^(?:opencode2? v|v?[2-9]\.)/.test(said)) return 2;
    return /^(?:0\.[1-9]|1\.[01]\.)/.test(said) ? "files" : 1;
  } catch {
    return 1;
  }
}

/** Version 2 would otherwise hand the work to a background service, which may have another database open. */
export const OWN_SERVER: string = "--standalone";

export function importCommand(generation: Generation, file: string): string[] {
  if (generation === 2) return ["opencode", "session", "import", OWN_SERVER, file];
  return ["opencode", "import", ...generation === 1 ? ["--pure"] : [], file];
}

/** Throws a `UserError` unless the command succeeds. */
export async function runClient({ argv, env }: Launch, cwd: string | undefined): Promise<void> {
  let cause: string;
  try {
    const { success, stderr } = await commandOf(argv, env, { cwd, stdin: "null" }).output();
    if (success) return;
    cause = toText(stderr);
  } catch (error) {
    cause = messageOf(error);
  }
  throw new UserError(`${argv.slice(0, 3).join(" ")} failed: ${clip(oneLine(cause), 300)}`);
}
