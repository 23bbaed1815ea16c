// Most of a transcript is the tools' descriptions, reasoning and files that were read. Such lines are not parsed.
import type { Line } from "../shared/line.ts";
import { type ToolCalls, TOOLS } from "./tool_calls.ts";

const IGNORED_RECORD = new RegExp(
  String.raw`^\{"type":"(?:tools\.settled|tool_select\.|llm\.tools_snapshot|mcp\.|changeNotifier\.|file_history\.|` +
    String.raw`prompt\.|token_counting\.|context\.apply_compaction|usage\.record".*"inputOther.*"usageScope":"turn")`,
);
const LOOP_EVENT = /^\{"type":"context\.append_loop_event",(?:"agentId":"[^"]*",)?"event":\{"type":"([\w.]+)"/;
const RECORD_STARTS = ['{"type":"context.', '{"type":"turn.', '{"type":"task.'];

/** True if the line says nothing that the reader needs. */
export function isIgnorable(line: Line, tools: ToolCalls): boolean {
  return hasIgnorableHead(line.head(), tools) && line.isOneRecord(RECORD_STARTS, true);
}

function hasIgnorableHead(head: string, { pending }: ToolCalls): boolean {
  switch (LOOP_EVENT.exec(head)?.[1]) {
    case undefined:
      return IGNORED_RECORD.test(head);
    case "step.begin":
      return true;
    case "content.part":
      return head.includes('"part":{"type":"think"');
    case "tool.call": {
      const name = /^[^{]*\{[^{]*\{[^{]*"name":"([^"]*)"/.exec(head)?.[1];
      return name !== undefined && !TOOLS.has(name);
    }
    case "tool.result": {
      const call = /"toolCallId":"([^"\\]*)"/.exec(head)?.[1];
      return call !== undefined && !pending.has(call);
    }
    default:
      return false;
  }
}
