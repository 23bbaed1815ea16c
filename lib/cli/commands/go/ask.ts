import { writeAll } from "../../../core/files.ts";
import { readLine } from "../../view/terminal.ts";

/** Asks on stderr, because the shell function captures stdout. No answer means no. */
export function agrees(question: string): boolean {
  writeAll(Deno.stderr, `${question} [y/N] `);
  const answer = readLine();
  if (!Deno.stdin.isTerminal()) writeAll(Deno.stderr, "\n");
  return /^y(es)?$/i.test(answer.trim());
}
