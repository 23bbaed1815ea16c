import { ROOT, type Sandbox } from "../../tests/support/sandbox.ts";
import { Terminal } from "../../tests/support/terminal.ts";
import { screenToSvg } from "./svg.ts";

const COLUMNS = 80;
const END_MARK = "(end of output)";

/** What the picture shows, and the tour too: a remark and a command line for each. */
export const HIGHLIGHTS = [
  ["Find a session from a vague memory, typos and all", "xf -b why did we refund custmers twice"],
  ["See which session is waiting for you", "xl --open"],
  ["Resume a session that its agent deleted weeks ago", "xl postgres && xg 7be04c"],
];

/** What a command line prints in a real terminal, with its colours. */
async function screenOf(box: Sandbox, line: string): Promise<string> {
  const script = `${line}; echo '${END_MARK}'; read -r _`;
  const terminal = await Terminal.open(box, ["sh", "-c", script], { columns: COLUMNS });
  await terminal.shows(END_MARK);
  const rows = (await terminal.screen("-e", "-N")).split("\n");
  return `${rows.slice(0, -1).join("\n")}\x1b[0m`;
}

/** Draws the highlights as they appear in tmux. */
export async function writePicture(box: Sandbox, path: string): Promise<void> {
  await new Deno.Command("sh", { args: [`${ROOT}/shell/toolchain.sh`, "test-tools"] }).spawn().status;
  const scenes = [];
  for (const [remark, line] of HIGHLIGHTS) {
    scenes.push(`\x1b[36m# ${remark}\x1b[0m\n\x1b[32m$\x1b[0m \x1b[1m${line}\x1b[0m\n${await screenOf(box, line)}`);
  }
  const title = "Finding a session, seeing which one waits, and resuming a deleted one";
  Deno.writeTextFileSync(path, screenToSvg(scenes.join("\n\n"), COLUMNS, title));
}
