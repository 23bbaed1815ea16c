import { toText } from "../../core/files.ts";
import { dirname } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import type { Launch } from "../agent.ts";
import { databaseOf } from "../shared/database_path.ts";
import { activeHome } from "../shared/homes.ts";
import { sideObject } from "../shared/side_files.ts";
import { HOMES, isCutShort, projectList, projectsIn, usualDatabase } from "./layout.ts";

export function resume(session: Session, flags: string[]): Launch {
  const { id, home, agentTitle } = session;
  const env: Launch["env"] = home === activeHome(HOMES) ? {} : { CRUSH_GLOBAL_DATA: home };
  const rest = [...dataFlag(session), ...flags];
  if (takesSession()) return { argv: ["crush", "--session", id, ...rest], env };
  const advice = `this Crush has no --session; press Ctrl+S in it and choose ${
    agentTitle ? `"${agentTitle}"` : "the session"
  }`;
  return { argv: ["crush", ...rest], env, advice };
}

/** Names the session's data folder, unless Crush uses that in this directory anyway. */
function dataFlag({ home, dir = "", transcript }: Session): string[] {
  if (!transcript) return [];
  const database = databaseOf(transcript);
  const lastUsed = projectsIn(sideObject(projectList(home))).find((project) => project.dir === dir)?.database;
  const intended = isCutShort(database) ? usualDatabase(dir) : database;
  return intended === usualDatabase(dir) && (lastUsed ?? intended) === intended
    ? []
    : ["--data-dir", dirname(intended)];
}

/** A program that is missing or does not tell counts as a new one. */
function takesSession(): boolean {
  try {
    const help = toText(new Deno.Command("crush", { args: ["--help"], stdin: "null" }).outputSync().stdout);
    return help.includes("--session") || !help.includes("--yolo");
  } catch {
    return true;
  }
}
