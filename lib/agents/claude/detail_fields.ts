// Recognises the fields of a transcript that a search of outputs or diffs can skip.
import type { IsNoDetail } from "../shared/sought.ts";

const OTHER_FIELD = new RegExp(
  '"(?:signature|thinking|originalFile|command|description|file_path|filePath|lastPrompt|cwd|gitBranch|version|slug|' +
    'userType|entrypoint|service_tier|model|role|type|name|timestamp|id|\\w+(?:_id|Id|Uuid|UUID)|uuid)":$',
);
const EDIT_FIELD = /"(?:old_string|new_string|oldString|newString)":$/;
const OUTPUT_FIELD = /"(?:stdout|stderr|tool_result","content)":$/;
/** A file that was read is there twice: as the model got it, and in the result's details. */
const AFTER_READ_FILE = /^\}\]\},[^{]*"toolUseResult":\{"type":"text","file":|^,"numLines":/;
/** The system prompt and other context, and the agent's replies. */
const OTHER_LINE = /^\{[^{]*"attachment":\{"type":"(?!queued_command")|"role":"assistant",[^{]*\{"type":"text"/;

export const isNoDetail: IsNoDetail = (kind, { before, after, lineHead }) =>
  OTHER_FIELD.test(before) || (kind === "edit" ? OUTPUT_FIELD : EDIT_FIELD).test(before) ||
  AFTER_READ_FILE.test(after) ||
  OTHER_LINE.test(lineHead());
