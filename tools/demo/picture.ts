import { ROOT, type Sandbox } from "../../tests/support/sandbox.ts";
import { Terminal } from "../../tests/support/terminal.ts";
import { screenToSvg } from "./svg.ts";

const COLUMNS = 100;

/** The screen of a real terminal once it shows all of `expected`. */
async function screenOf(box: Sandbox, script: string, rows: number, expected: string[]): Promise<string> {
  const terminal = await Terminal.open(box, ["sh", "-c", `${script}; read -r _`], { columns: COLUMNS, rows });
  for (const text of expected) await terminal.shows(text);
  return `${await terminal.screen("-e", "-N")}\x1b[0m`;
}

function prompt(line: string): string {
  return `\x1b[32m$\x1b[0m \x1b[1m${line}\x1b[0m`;
}

/** Draws `xl`, `xf` and the picker as they appear in tmux. */
export async function writePicture(box: Sandbox, path: string): Promise<void> {
  await new Deno.Command("sh", { args: [`${ROOT}/shell/toolchain.sh`, "test-tools"] }).spawn().status;
  const scenes = [
    `${prompt("xl")}\n${await screenOf(box, "xl", 20, ["hidden"])}`,
    `${prompt("xf retry")}\n${await screenOf(box, "xf retry", 20, ["e46b17"])}`,
    `${prompt("xg test")}\n${await screenOf(box, "xg test", 17, ["SUMMARY", "safe to retry"])}`,
  ];
  Deno.writeTextFileSync(path, screenToSvg(scenes.join("\n\n"), COLUMNS, "xl, xf and xg in a terminal"));
}
