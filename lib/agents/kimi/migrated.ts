// `kimi migrate` copies the messages of kimi-cli, the earlier program, with the names and texts of its tools.
import { asArray, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { textIn } from "./typed_text.ts";

const RENAMED = new Map<unknown, string>([
  ["Shell", "Bash"],
  ["WriteFile", "Write"],
  ["StrReplaceFile", "Edit"],
]);
const STATUS = /^<system>(ERROR: )?([^]*?)<\/system>\s*/;

/** An assistant's message or a tool's, as the events that Kimi Code would have recorded in its place. */
export function asLoopEvents({ role, content, toolCalls, toolCallId, isError }: JsonObject): JsonObject[] {
  const text = textIn(content);
  if (role === "tool") return [{ type: "tool.result", toolCallId, result: resultIn(text, isError) }];
  return [{ type: "content.part", part: { type: "text", text } }, ...asArray(toolCalls).map(asObject).map(callEvent)];
}

function callEvent(call: JsonObject): JsonObject {
  // Kimi Code takes these two out of `function` when it resumes the session.
  const { name, arguments: json } = asObject(call.function ?? call);
  const args = parseObject(asText(json) ?? "") ?? {};
  const changes = args.edit &&
    [args.edit].flat().map(asObject).map((edit) => ({ old_string: edit.old, new_string: edit.new }));
  return { type: "tool.call", toolCallId: call.id, name: RENAMED.get(name) ?? name, args: { ...args, changes } };
}

/** The status came before the output, and now follows it. */
function resultIn(text: string, isError: unknown): JsonObject {
  const [whole = "", error, status] = STATUS.exec(text) ?? [];
  const output = text.slice(whole.length).trimEnd();
  return error ? { output: `${output}\n${status}`.trimStart(), isError: true } : { output, isError };
}
