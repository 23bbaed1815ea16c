// Recognises the fields of a rollout that a search of outputs or diffs can skip.
import type { IsNoDetail } from "../shared/sought.ts";

const OTHER_FIELD = /"(?:encrypted_content|cwd|type|name|source|status|timestamp|id|\w+_id)":$/;
/** A patch may be a call's argument, or part of a command. */
const EDIT_FIELD = /"(?:arguments|input|unified_diff)":$|"-l?c",$/;
const OUTPUT_FIELD = /"(?:output|aggregated_output|stdout|stderr)":$/;
/** The instructions and other context, and what the agent thought and said. */
const OTHER_LINE =
  /"type":"(?:session_meta|turn_context|compacted|reasoning|AgentMessage)"|"role":"(?:developer|assistant)"/;

export const isNoDetail: IsNoDetail = (kind, { before, lineHead }) =>
  OTHER_FIELD.test(before) || (kind === "edit" ? OUTPUT_FIELD : EDIT_FIELD).test(before) ||
  OTHER_LINE.test(lineHead());
