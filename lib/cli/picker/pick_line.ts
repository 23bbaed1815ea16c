import { UserError } from "../../core/errors.ts";
import { toText } from "../../core/files.ts";
import { feedInput, findProgram } from "../../core/processes.ts";
import { FZF_RESETS } from "./fzf.ts";

/**
 * Lets the user choose one of `lines` with fzf. Gives its place in the list, or undefined if they cancel.
 * The header and each line have one tab, and only what follows it is searched.
 */
export async function pickLine(header: string, lines: string[], query: string): Promise<number | undefined> {
  const fzf = findProgram("fzf");
  if (!fzf) throw new UserError("searching as you type needs fzf on PATH; xr WORD works without it");
  const layout = ["--height=40%", "--layout=reverse", "--info=inline", "--prompt=agent commands> "];
  const child = new Deno.Command(fzf, {
    args: [
      ...FZF_RESETS,
      ...layout,
      "--delimiter=\t",
      "--with-nth=2..",
      "--nth=2..",
      "--ansi",
      "--tabstop=1",
      "--header-lines=1",
      "--tiebreak=index",
      `--query=${query}`,
    ],
    stdin: "piped",
    stdout: "piped",
    stderr: "inherit",
  }).spawn();
  feedInput(child, `\t${header}\n${lines.map((line, at) => `${at}\t${line}\n`).join("")}`);
  const { success, stdout } = await child.output();
  const chosen = /^(\d+)\t/m.exec(toText(stdout));
  return success && chosen ? Number(chosen[1]) : undefined;
}
