// Before 1.2, opencode kept each session, message and part in a JSON file of its own:
//   storage/session/PROJECT/SESSION.json, storage/message/SESSION/, storage/part/MESSAGE/
// and before 0.6, below project/PROJECT/:
//   storage/session/info/SESSION.json, storage/session/message/SESSION/, storage/session/part/SESSION/MESSAGE/
import { namesIn, statOf } from "../../core/files.ts";
import { asArray, asObject, type JsonObject } from "../../core/json.ts";
import { basename, dirname } from "../../core/paths.ts";
import { sideObject } from "../shared/side_files.ts";
import type { Entry } from "../source.ts";
import { projectLists } from "./layout.ts";

/** The folders that hold the sessions' own files, those of the newer layout first. */
export function sessionFolders(home: string): string[] {
  const [newer, older] = projectLists(home).map((list) =>
    namesIn(list).map((name) => `${list}/${name}`).filter((path) => statOf(path)?.isDirectory)
  );
  return [...newer, ...older.map((project) => `${project}/storage/session/info`)];
}

/** Conflict copies have more in their names, and are left out. */
export function recordFiles(folder: string): string[] {
  return namesIn(folder).filter((name) => /^[\w-]+\.json$/.test(name)).map((name) => `${folder}/${name}`);
}

export function idOf(file: string): string {
  return basename(file, ".json");
}

export function messageFolder(sessionFile: string): string {
  const above = dirname(dirname(sessionFile));
  return `${isOlderLayout(sessionFile) ? above : dirname(above)}/message/${idOf(sessionFile)}`;
}

function partFolder(sessionFile: string, messageFile: string): string {
  const parts = `${dirname(dirname(messageFolder(sessionFile)))}/part`;
  return `${isOlderLayout(sessionFile) ? `${parts}/${idOf(sessionFile)}` : parts}/${idOf(messageFile)}`;
}

export function isOlderLayout(sessionFile: string): boolean {
  return basename(dirname(sessionFile)) === "info";
}

/** The transcript for one of the entries of `leftBehind`. Only the last message is still being written to. */
export function transcriptEntry({ path, companions: [file] = [] }: Entry): Entry {
  const companions = recordFiles(path).slice(-1).flatMap((last) => [last, partFolder(file, last)]);
  return { path: file, kind: "file", session: idOf(file), companions };
}

/** The session as version 1 exports it, with the fields that its import asks for and early releases did not write. */
export function exportFromFiles(file: string): JsonObject {
  const { title, time, version = "0.0.0", projectID = "global", slug, directory, revert, permission } = sideObject(
    file,
  );
  const id = idOf(file);
  const stored = recordFiles(messageFolder(file)).map((path) => {
    const info = sideObject(path);
    return info.parts ? withPartsApart(info) : { info, parts: recordFiles(partFolder(file, path)).map(sideObject) };
  }).filter(({ info }) => info.role);
  const { providerID = "", modelID = "", path } = stored.find(({ info }) => info.role === "assistant")?.info ?? {};
  let parentID: unknown;
  const messages = stored.map(({ info, parts }) => {
    if (info.role === "user") parentID = info.id;
    const { mode = "build" } = info;
    const usual = info.role === "user" ? { model: { providerID, modelID } } : { parentID, mode };
    const place = { sessionID: id, messageID: info.id };
    return {
      info: { agent: mode, ...usual, ...info, sessionID: id },
      parts: parts.filter(({ type }) => type)
        .map((part) => ({ ...part.type === "step-finish" && { reason: "unknown" }, ...part, ...place })),
    };
  });
  const info = { id, slug: slug ?? id, projectID, title, version, time, revert, permission };
  return {
    info: { ...info, directory: directory ?? asObject(path).cwd },
    messages,
    subagents: subagentFiles(file, messages.flatMap(({ parts }) => parts)).map(exportFromFiles),
  };
}

/** Only its own file says whose subagent a session is, so the others are opened only if there was a subagent. */
function subagentFiles(file: string, parts: JsonObject[]): string[] {
  if (!parts.some(({ tool }) => tool === "task")) return [];
  return recordFiles(dirname(file)).filter((other) => other !== file && sideObject(other).parentID === idOf(file));
}

/** Release 0.1 kept the parts inside their message, and all else under `metadata`. */
function withPartsApart({ id, role, parts, metadata }: JsonObject): { info: JsonObject; parts: JsonObject[] } {
  const { time, assistant, tool: results } = asObject(metadata);
  const converted = asArray(parts).map(asObject).map((part): JsonObject => {
    if (part.type !== "tool-invocation") return part;
    const { toolCallId: callID, toolName, args: input, result: output, state } = asObject(part.toolInvocation);
    const { time, error, message, ...metadata } = asObject(asObject(results)[String(callID)]);
    const ending = error ? { status: "error", error: message } : { status: "completed", output, title: "" };
    return {
      type: "tool",
      callID,
      tool: String(toolName).replace(/^opencode[._]/, ""),
      state: { ...state === "result" ? ending : { status: "running" }, input, metadata, time },
    };
  });
  const partId = (nth: number): string => `prt${String(id).slice(3)}${String(nth).padStart(4, "0")}`;
  return {
    info: { ...asObject(assistant), id, role, time },
    parts: converted.map((part, nth) => ({ ...part, id: partId(nth) })),
  };
}
