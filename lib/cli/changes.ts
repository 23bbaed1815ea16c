import { applyAll, plan, type Planner } from "../setup/change.ts";
import type { Args } from "./args.ts";
import type { Flag } from "./command.ts";
import { cleanLine } from "./view/clean.ts";
import { confirm, print, tell, terminalWidth } from "./view/terminal.ts";
import { wrap } from "./view/width.ts";

export const CHANGE_FLAGS: Flag[] = [
  { name: "yes", short: "y", help: "do not ask" },
  { name: "dry-run", help: "only say what would be done" },
  { name: "hooks-only", help: "touch only the agents' hooks" },
];

export function printList(heading: string, items: string[]): void {
  const lines = items.map((item) => `  - ${wrap(cleanLine(item), terminalWidth() - 4).join("\n    ")}\n`);
  if (items.length > 0) print(`${heading}\n${lines.join("")}`);
}

/** Says what would change, asks, and does it. `remarks` are consequences that the user should know first. */
export async function proposeChanges(
  args: Args,
  planners: Planner[],
  remarks: string[] = [],
): Promise<{ isDone: boolean; exitCode: number }> {
  const { changes, errors } = plan(planners);
  printList("xmarks will:", changes.map(({ what }) => what));
  if (changes.length > 0) printList("From then on:", remarks);
  else if (errors.length === 0) print("Nothing to change.\n");
  for (const error of errors) tell(`xmarks: ${error}`);
  if (args.has("dry-run")) return { isDone: false, exitCode: errors.length > 0 ? 1 : 0 };
  if (changes.length > 0 && !args.has("yes") && !confirm("Go ahead?")) {
    print("aborted; --yes goes ahead without asking\n");
    return { isDone: false, exitCode: 1 };
  }
  const failures = changes.length > 0 ? await applyAll(planners) : errors;
  for (const failure of failures) if (!errors.includes(failure)) tell(`xmarks: ${failure}`);
  return { isDone: true, exitCode: failures.length > 0 ? 1 : 0 };
}
