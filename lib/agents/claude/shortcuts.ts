// Most lines hold nothing that the reader needs, or hold it only at their ends. They are handled without parsing.
import { asArray, asObject, type JsonObject, parseObject } from "../../core/json.ts";
import { COMMIT_VERBS, exited } from "../events.ts";
import type { Line } from "../shared/line.ts";
import { mayHoldErrors } from "../shared/printed_errors.ts";
import type { Sought } from "../shared/sought.ts";
import type { Parts } from "./parts.ts";
import type { Pending } from "./tool_calls.ts";
import { kindOfTool, type ToolKind } from "./tools.ts";

const PLAIN_FIELDS = String.raw`(?:"\w+":(?:"[^"\\]*"|null|true|false),)*?`;
/**
 * Matches the start of thinking, a tool call or a result. Refusals, which may hold the user's words, and outputs that
 * were moved to a file do not match, since they must be parsed.
 */
const MESSAGE_HEAD = new RegExp(
  String.raw`^\{${PLAIN_FIELDS}"message":\{${PLAIN_FIELDS}"content":\[\{(?:"type":"(?:redacted_)?thinking"|` +
    String.raw`"type":"tool_use","id":"[^"\\]*","name":"([^"\\]*)"|` +
    String.raw`"tool_use_id":"([^"\\]*)","type":"tool_result"(?!,"content":"(?:The user|Permission|<persisted)))`,
);
const IGNORED_HEAD = new RegExp(
  String.raw`^\{(?:"type":"(?:api-request[\w-]*|file-history-snapshot|last-prompt|call-started|` +
    String.raw`cost-state|atis-latch|tools-used|(?:permission-)?mode)"|` +
    String.raw`${PLAIN_FIELDS}(?:"type":"progress"|"attachment":\{"type":"(?!queued_command")\w+"))`,
);
const TAIL_BYTES = 800;
const BEFORE_DETAILS_BYTES = 160;
const PARENT = /"parentUuid":"([^"]+)"/;
const RECORD_STARTS = ["custom-title", "ai-title", "relocated", "queue-operation", "summary"]
  .map((type) => `{"type":"${type}"`).concat('{"parentUuid"');
const NO_ERROR = /"is_error":false\}\]\},(?:"\w+":"[^"\\]*",)*"toolUseResult":$/;
const BEFORE_HUNKS = '"structuredPatch":[';
const NOT_BACKGROUNDED = /","interrupted":false(?:,"\w+":(?:true|false))*\}/;

/** Tries to handle a line without parsing it. Returns false if it must be parsed. */
export function takeShortcut(parts: Parts, line: Line): boolean {
  const { context, rewinds, queue, calls, tools, commands } = parts;
  if (rewinds.isWatching || queue.awaitsAnswer) return false;
  const head = line.head();
  const message = MESSAGE_HEAD.exec(head);
  if (!message) {
    if (!IGNORED_HEAD.test(head) || !line.isOneRecord(RECORD_STARTS, true)) return false;
    const parent = PARENT.exec(head)?.[1];
    return !parent || !rewinds.isBranchPoint(parent);
  }
  const tool = message[1];
  const call = message[2];
  const { sought, skims } = context.reading;
  if (call === undefined) {
    if (sought) return !leadsTo(sought, tool) && line.isOneRecord(RECORD_STARTS, false);
    const kind = tool ? kindOfTool(tool) : undefined;
    if (kind) return skims === true && leavesOut(parts, kind, line);
    return line.isOneRecord(RECORD_STARTS, false) && (skims || calls.fromLine(line, message[0]));
  }
  const pending = tools.pending.get(call);
  if (!pending) return line.isOneRecord(RECORD_STARTS, false);
  if (sought && lacks(sought, pending, line)) return tools.pending.delete(call);
  if (context.reading.wantsDetails || !message[0].includes('"type":"user"')) return false;
  if (pending.kind === "edit") {
    const record = line.isOneRecord(RECORD_STARTS, true) ? withoutDetails(line) : undefined;
    if (record) tools.result(record, asObject(asArray(asObject(record.message).content)[0]));
    return record !== undefined;
  }
  const isOrdinary = pending.kind === "shell" && !pending.commits && !pending.background;
  if (!isOrdinary || !line.isOneRecord(RECORD_STARTS, false) || !isQuietSuccess(line)) return false;
  tools.pending.delete(call);
  commands.report(call, exited(0));
  return true;
}

/** Leaves an edit or a command out of a skim, and with it its result. The file's first record tells when it began. */
function leavesOut({ context: { reading }, builtIns }: Parts, kind: ToolKind, call: Line): boolean {
  if (reading.facts.began === undefined || builtIns.awaitsAnswer) return false;
  const isPlain = kind === "edit" || (kind === "shell" && !COMMIT_VERBS.test(call.text()));
  if (!isPlain || !call.isOneRecord(RECORD_STARTS, false)) return false;
  reading.hasLeftOutStep = true;
  return true;
}

/** Whether a call of the tool may give the kind of detail that is sought. */
function leadsTo({ kinds }: Sought, tool: string = ""): boolean {
  const kind = kindOfTool(tool);
  return kind !== undefined && kinds.includes(kind === "edit" ? "edit" : "command");
}

/**
 * True if the result holds a whole output or diff that cannot match. Of an edit, only the hunks at the end are tested.
 */
function lacks(sought: Sought, pending: Pending, result: Line): boolean {
  const [, block, , hunks] = result.objects;
  const lacksFrom = (start: number): boolean =>
    result.isOneRecord(RECORD_STARTS, pending.kind === "edit") &&
    !sought.mayBeIn(result.bytes.subarray(start, result.end));
  if (pending.kind === "edit") {
    return hunks > 0 && result.text(hunks - BEFORE_HUNKS.length, hunks) === BEFORE_HUNKS && lacksFrom(hunks);
  }
  return pending.kind === "shell" && !pending.background && result.objects.length === 3 && isNoJob(result) &&
    lacksFrom(block);
}

function isNoJob(result: Line): boolean {
  return NOT_BACKGROUNDED.test(result.text(Math.max(result.objects[2], result.end - TAIL_BYTES)));
}

/**
 * Whether a command succeeded and printed nothing like an error. The line's objects are the message, the block and the
 * details. The last two both hold the output, so only the block is decoded.
 */
function isQuietSuccess(result: Line): boolean {
  const [, block, details] = result.objects;
  if (details === undefined) return false;
  return NO_ERROR.test(result.text(details - BEFORE_DETAILS_BYTES, details)) && isNoJob(result) &&
    !mayHoldErrors(result.text(block, details));
}

/** Parses only what is around a result's details, which for an edit hold the whole file. */
function withoutDetails(result: Line): JsonObject | undefined {
  const details = result.objects[2];
  const before = details === undefined ? "" : result.text(result.start, details);
  if (!before.endsWith('"toolUseResult":')) return undefined;
  const tail = result.text(Math.max(details, result.end - TAIL_BYTES));
  const rest = tail.lastIndexOf(',"userType":');
  // Older releases put the session's fields first.
  if (rest < 0) return before.includes(',"userType":') ? parseObject(`${before}null}`) : undefined;
  return parseObject(`${before}null${tail.slice(rest)}`);
}
