import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { absolute } from "../../core/paths.ts";
import { type CommandResult, exited } from "../events.ts";

export const SHELL_TOOL: string = "run_shell_command";

const GENERATED =
  /^(?:<session_context>|<state_snapshot>|\[System: |System: (?:Potential loop|Please cont)|Please continue\.$)/;
const HOOK_CONTEXT = /^\s*<hook_context>[^]*?<\/hook_context>/;

/** The texts in a message's content, which is a string, a part or a list of parts. */
export function textsOf(content: unknown): string[] {
  return asArray([content].flat()).flatMap((part) => {
    const { text, thought } = asObject(part);
    return asText(part) ?? (thought ? undefined : asText(text)) ?? [];
  });
}

/** What the user typed, without what hooks, `@file` and the client itself put in the user's role. */
export function typedText(texts: string[]): string | undefined {
  const whole = texts.map((text) => text.replace(HOOK_CONTEXT, "")).join("");
  const typed = whole.split("\n--- Content from referenced files ---", 1)[0].trim();
  return GENERATED.test(typed) ? undefined : asText(typed);
}

/** The command of a message that reports what the user ran in shell mode. */
export function commandByHand(text: string): string | undefined {
  return /^I ran the following shell command:\n```sh\n([^]*?)\n```\n/.exec(text)?.[1].replace(/\\([\\`])/g, "$1");
}

/** Where a shell call ran. Older releases call the argument `directory`. */
export function cwdOf(args: JsonObject, dir: string | undefined): string | undefined {
  return dir && absolute(asText(args.dir_path) ?? asText(args.directory) ?? ".", dir);
}

/** How a command ended, from the text that the model got. Its last lines are the client's; the rest is output. */
export function resultOf(output: string): CommandResult {
  const text = output.replace(/^<untrusted_context>\n/, "");
  if (/^Command (?:moved to|is running in) background/.test(text)) return { status: "running", background: true };
  if (text.startsWith("Command was cancelled by user before it could start")) return { status: "refused" };
  if (/^Command was (?:automatically )?cancelled/.test(text)) return { status: "killed" };
  if (text.startsWith("Command rejected")) return { status: "refused" };
  const lines = text.split("\n</untrusted_context>", 1)[0].trimEnd().split("\n");
  const fields: Record<string, number> = {};
  for (const name of ["Process Group PGID", "Background PIDs", "Signal", "Exit Code"]) {
    if (lines.at(-1)?.startsWith(`${name}: `)) fields[name] = Number(lines.pop()!.slice(name.length + 2));
  }
  const code = fields["Exit Code"];
  if (Number.isInteger(code)) return exited(code);
  if (code !== undefined || "Signal" in fields && fields.Signal !== 0) return { status: "killed" };
  return /^(?:Output|Command): /.test(text) ? exited(0) : { status: "unknown" };
}
