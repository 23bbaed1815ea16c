// Up to 0.0.341, a session was one document, `history-session-state/session_ID_TIME.json`.
import { asArray, asObject, type JsonObject } from "../../core/json.ts";

/** The id in the name of such a document. */
export function idOfHistoryFile(name: string): string | undefined {
  return /^session_(.+)_\d{10,}[^/]*\.json$/.exec(name)?.[1];
}

/** The document's timeline, which is what the screen showed, as the records of later releases. */
export function asRecords({ startTime, selectedModel, timeline }: JsonObject): JsonObject[] {
  const start = { type: "session.start", timestamp: startTime, data: { selectedModel } };
  return [start, ...asArray(timeline).map(asObject).flatMap(recordsOf)];
}

function recordsOf({ type, id, timestamp, text, callId, name, arguments: input, result }: JsonObject): JsonObject[] {
  const record = (type: string, data: JsonObject): JsonObject => ({ type, id, timestamp, data });
  if (type === "user") return [record("user.message", { content: text })];
  if (type === "copilot") return [record("assistant.message", { content: text })];
  const started = record("tool.execution_start", { toolCallId: callId, toolName: name, arguments: input });
  if (type !== "tool_call_completed") return type === "tool_call_requested" ? [started] : [];
  const { type: code, log: content } = asObject(result);
  const ending = { toolCallId: callId, success: code === "success", result: { content }, error: { code } };
  return [started, record("tool.execution_complete", ending)];
}
