// Most of a transcript is the tools' descriptions, reasoning and files that were read. Such lines are not parsed.
import type { Line } from "../shared/line.ts";
import { type ToolCalls, TOOLS } from "./tool_calls.ts";

const IGNORED_TYPES = [
  "tools.settled",
  "tool_select.",
  "llm.tools_snapshot",
  "mcp.",
  "changeNotifier.",
  "file_history.",
  "prompt.",
  "token_counting.",
  "context.apply_compaction",
  "goal.update",
];
/** The end of a step has these tokens too. */
const USAGE_OF_STEP = String.raw`usage\.record"[^}]*\},"usageScope":"turn"`;
const IGNORED_RECORD = RegExp(`^\\{"type":"(?:${IGNORED_TYPES.join("|")}|${USAGE_OF_STEP})`);
const LOOP_EVENT = /^\{"type":"context\.append_loop_event",(?:"agentId":"[^"]*",)?"event":\{"type":"([\w.]+)"/;
const RECORD_STARTS = ['{"type":"context.', '{"type":"turn.', '{"type":"task.'];

/** What the reader waits for. Without that, the records that would tell of it need no attention. */
export interface Awaited {
  tools: ToolCalls;
  /** A subagent has yet to begin its first turn. */
  awaitsTurn: boolean;
}

/** True if the line says nothing that the reader needs. */
export function isIgnorable(line: Line, awaited: Awaited): boolean {
  return hasIgnorableHead(line.head(), awaited) && line.isOneRecord(RECORD_STARTS, true);
}

function hasIgnorableHead(head: string, { tools: { pending, commands }, awaitsTurn }: Awaited): boolean {
  switch (LOOP_EVENT.exec(head)?.[1]) {
    case undefined:
      if (head.startsWith('{"type":"turn.prompt"')) return !awaitsTurn;
      return head.startsWith('{"type":"turn.ended"') ? !commands.awaitsJob : IGNORED_RECORD.test(head);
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
