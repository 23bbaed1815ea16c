// What a session's state.json says.
import { asInteger, asObject, asText, asTime, type JsonObject, parseObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { Facts } from "../events.ts";
import { sideObject } from "../shared/side_files.ts";
import type { Reading } from "../source.ts";
import { EARLIER_STATE, STATE } from "./layout.ts";

/** Some releases kept the file in a folder of its own. */
export function stateIn(folder: string): JsonObject {
  const state = sideObject(`${folder}/${STATE}`);
  return Object.keys(state).length > 0 ? state : sideObject(`${folder}/${EARLIER_STATE}`);
}

export async function keptStateIn(folder: string, { keptText }: Reading): Promise<JsonObject> {
  const text = await keptText?.(`${folder}/${STATE}`) ?? await keptText?.(`${folder}/${EARLIER_STATE}`);
  return parseObject(text ?? "") ?? {};
}

/** False for a session whose tools run on another machine. */
export function isLocal({ environmentId }: JsonObject): boolean {
  return (environmentId ?? "local") === "local";
}

/** Where the session runs. `environmentCwd` is set if that is not the top of its project. */
export function dirIn(state: JsonObject): string | undefined {
  const pinned = isLocal(state) ? asText(state.environmentCwd) : undefined;
  const dir = pinned ?? asText(state.cwd) ?? asText(state.workDir) ?? asText(asObject(state.custom).cwd);
  return dir && portable(dir);
}

/** Until a title is generated or chosen, `title` holds the start of the first prompt. */
export function factsIn(state: JsonObject): Facts {
  const { title, titleKind, isCustomTitle, customTitle, createdAt, forkedFrom } = state;
  const parent = asText(forkedFrom);
  return {
    dir: dirIn(state),
    name: asText(titleKind === "custom" || isCustomTitle === true ? title : customTitle),
    title: titleKind === "generated" ? asText(title) : undefined,
    began: asInteger(createdAt) ?? asTime(createdAt),
    forkedFrom: parent ? [parent] : undefined,
  };
}
