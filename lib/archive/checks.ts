import type { Problem } from "../core/problem.ts";
import { copyFiles, damageReport, inspect, isSealed, openCopy } from "../marks/kept/folder.ts";
import { Damage, damageIn } from "../marks/kept/pack.ts";

/** Checks the header and manifest of every copy. A copy that was written to since it was packed is checked in full. */
export async function archiveProblems(): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const path of copyFiles()) {
    using file = openCopy(path);
    if (!file) continue;
    const pack = inspect(file);
    let damage = pack instanceof Damage ? pack : undefined;
    for (const part of pack instanceof Damage || isSealed(file, pack) ? [] : pack.parts) {
      damage ??= await damageIn(part);
    }
    const fix = "star the session again if the agent still has it; else replace the file from a backup, or remove it";
    if (damage) problems.push({ what: damageReport(path, damage), fix });
  }
  return problems;
}
