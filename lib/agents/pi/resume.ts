import { namesIn } from "../../core/files.ts";
import { dirname } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import type { Launch } from "../agent.ts";
import { homeVariable } from "../shared/launch.ts";
import { PI_HOMES } from "./home.ts";
import { chosenFolders, folderOf } from "./layout.ts";

export function resume(session: Session, flags: string[]): Launch {
  const { id, home, transcript } = session;
  return {
    argv: ["pi", "--session", !transcript || isFoundById(session, transcript) ? id : transcript, ...flags],
    env: homeVariable(PI_HOMES, home),
  };
}

/** Given an id, Pi opens the first file that has it in the directory's folder, and would fork one from elsewhere. */
function isFoundById({ id, home, dir = "" }: Session, transcript: string): boolean {
  const folder = `${home}/${folderOf(dir)}`;
  return dirname(transcript) === folder && chosenFolders(home, `${dir}/.pi`).length === 0 &&
    namesIn(folder).filter((name) => name.includes(id)).every((name) => transcript === `${folder}/${name}`);
}
