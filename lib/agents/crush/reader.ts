import { asArray, asInteger, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { absolute, isWithin, portable } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import { databaseOf } from "../shared/database_path.ts";
import { readDocument } from "../shared/document.ts";
import { openTodos } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { Conversation } from "./conversation.ts";
import { sessionRows, withDecodedTexts } from "./dump.ts";
import { scriptedRuns } from "./layout.ts";
import type { Surroundings } from "./listing.ts";

/** Early releases marked a scripted run in its title. */
const SCRIPTED_TITLE = /^Non-interactive: /;
const PLACEHOLDER_TITLE = /^(?:New|Untitled) Session$/;
const FILE_RESULT =
  /^\[\{"type":"tool_result","data":\{"tool_call_id":"[^"]*","name":"(?:view|edit|multiedit|write|grep)"/;

/** Reads a session from its project's database, or from a kept copy of its dump. */
export async function readSession(reading: Reading): Promise<void> {
  const { entry, facts, content } = reading;
  const abridge = reading.wantsDetails ? undefined : withoutFileTexts;
  const { dirs = [], runs, subagents }: Partial<Surroundings> = entry.role ? JSON.parse(entry.role) : {};
  const session =
    await (content ? readDocument(reading) : sessionRows(entry.path, entry.session!, { abridge, subagents }));
  const info = asObject(session.info);
  const title = asText(info.title) ?? "";
  facts.dir = asText(session.dir) ?? directoryAmong(dirs, session);
  facts.title = PLACEHOLDER_TITLE.test(title) || SCRIPTED_TITLE.test(title) ? undefined : asText(title);
  facts.began = asInteger(Number(info.created_at) * 1000);
  facts.todos = openTodos(info.todos);

  const events = new Conversation(reading).eventsOf(session);
  const prompts = events.filter((event) => event.kind === "prompt").length;
  const scripted = runs ?? asInteger(session.runs) ?? Number(SCRIPTED_TITLE.test(title));
  facts.headless = scripted > 0 && scripted >= prompts;
  for (const event of events) reading.emit(event);
}

/** Most of a database is the files that tools gave back, and of such a result the index needs only its end. */
function withoutFileTexts(parts: string): string {
  const start = FILE_RESULT.exec(parts)?.[0];
  const end = start ? parts.indexOf(',"is_error":') : -1;
  return end < 0 ? parts : start + parts.slice(end);
}

/**
 * The session's rows, with the facts that come from outside the database, such as its directory. A kept copy must still
 * have those when their sources are gone.
 */
export async function dumpOf({ id, transcript, dir, recordedDir = dir }: Session): Promise<string> {
  const runs =
    scriptedRuns(databaseOf(transcript!), recordedDir ? [recordedDir] : [], Infinity).filter((run) => run === id)
      .length;
  return JSON.stringify({
    dir: recordedDir,
    runs: runs || undefined,
    ...withDecodedTexts(await sessionRows(transcript!, id)),
  });
}

/**
 * A session does not record its directory, and several can share a database. Its commands tell where it began, and the
 * files that it read or wrote tell at least the project.
 */
function directoryAmong(dirs: string[], session: JsonObject): string | undefined {
  if (dirs.length < 2) return dirs[0];
  const parts = asArray(session.messages).flatMap((message) => asArray(asObject(message).parts))
    .map((part) => asObject(asObject(part).data));
  const objectIn = (text: unknown): JsonObject => parseObject(asText(text) ?? "") ?? {};
  const moved = new Set(
    parts.filter(({ name, input }) => name === "bash" && objectIn(input).working_dir).map(({ id }) => id),
  );
  let project: string | undefined;
  for (const { name, tool_call_id: call, metadata, input } of parts) {
    const cwd = name === "bash" && !moved.has(call) && asText(objectIn(metadata).working_directory);
    if (cwd && dirs.includes(portable(cwd))) return portable(cwd);
    const file = !project && asText(objectIn(input).file_path);
    if (file) project = dirs.find((dir) => isWithin(absolute(file, "/"), dir));
  }
  return project ?? dirs[0];
}
