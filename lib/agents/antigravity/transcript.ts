import { asArray, asObject, asText, asTime, type JsonObject, parseObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import { readRecords } from "../shared/records.ts";
import type { Reading } from "../source.ts";

const EDIT_TOOLS = new Set<unknown>(["write_to_file", "replace_file_content", "multi_replace_file_content"]);

export function readFile(reading: Reading): Promise<void> {
  const read = reading.entry.role === "history" ? readHistoryLine : readStep;
  return readRecords(reading, { routine: /"source":"SYSTEM"/, record: (record) => read(reading, record) });
}

/** Only the history of typed prompts names a conversation's directory. */
function readHistoryLine({ emit }: Reading, { conversationId, workspace }: JsonObject): void {
  const session = asText(conversationId);
  const dir = asText(workspace);
  if (session && dir) emit({ kind: "label", session, dir: portable(dir) });
}

function readStep({ entry, state, emit }: Reading, step: JsonObject): void {
  const time = state.time = asTime(step.created_at) ?? Number(state.time ?? 0);
  const key = `antigravity ${entry.session} ${state.count = Number(state.count ?? 0) + 1}`;
  const content = asText(step.content) ?? "";
  if (step.type === "USER_INPUT" && step.source !== "SYSTEM") {
    const text = (/<USER_REQUEST>([^]*?)(?:<\/USER_REQUEST>|$)/.exec(content)?.[1] ?? content).trim();
    if (text) emit({ kind: "prompt", time, key, text });
  }
  if (step.type !== "PLANNER_RESPONSE") return;
  if (content.trim()) emit({ kind: "reply", time, key, text: content.trim() });
  for (const [nth, { name, args }] of asArray(step.tool_calls).map(asObject).entries()) {
    const [command, cwd, path] = ["CommandLine", "Cwd", "TargetFile"].map((field) => argument(asObject(args)[field]));
    const stamp = { time, key: `${key} ${nth}` };
    // Nothing links a call to its result.
    if (name === "run_command" && command) {
      emit({ kind: "command", ...stamp, call: "", command, cwd: cwd && portable(cwd), by: "agent", status: "unknown" });
    } else if (EDIT_TOOLS.has(name) && path) emit({ kind: "edit", ...stamp, path: portable(path) });
  }
}

/** The plain transcript encodes each argument as JSON a second time. */
function argument(value: unknown): string | undefined {
  const text = asText(value);
  return text?.startsWith('"') ? asText(parseObject(`{"text":${text}}`)?.text) ?? text : text;
}
