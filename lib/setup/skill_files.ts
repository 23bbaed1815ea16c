import { namesIn, readText, removePath, writeAtomic } from "../core/files.ts";
import { programPath, withTilde } from "../core/paths.ts";
import { quoteWithHome } from "../core/quote.ts";
import type { Change } from "./change.ts";
import { isOnPath } from "./rc_file.ts";
import { skills } from "./skills.ts";

/** Installs the skills in one folder, or with `wanted` false, removes them. */
export function planSkills(folder: string, wanted: boolean): Change | undefined {
  const fileOf = (name: string): string => `${folder}/${name}/SKILL.md`;
  const [byName, byPath] = [skills("xmarks"), skills(quoteWithHome(programPath("xmarks")))];
  // A skill may run xmarks by its name or by its path. Both work, so a change of PATH is no reason to write it again.
  const due = (isOnPath() ? byName : byPath).filter(({ name }, at) => {
    const text = readText(fileOf(name));
    return wanted ? text !== byName[at].text && text !== byPath[at].text : text !== undefined;
  });
  if (due.length === 0) return undefined;
  return {
    what: `${wanted ? "install" : "remove"} the skills ${due.map(({ name }) => name).join(", ")} in ${
      withTilde(folder)
    }`,
    apply(): void {
      for (const { name, text } of due) {
        if (wanted) writeAtomic(fileOf(name), text);
        else removePath(namesIn(`${folder}/${name}`).length > 1 ? fileOf(name) : `${folder}/${name}`);
      }
    },
  };
}
