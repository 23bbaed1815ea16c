// A skim needs only messages, facts and commits. Most records about commands and edits hold none of these.
import { COMMIT_VERBS } from "../events.ts";
import type { Line } from "../shared/line.ts";
import type { Reading } from "../source.ts";
import { ENVELOPE, isOneRecord } from "./shortcuts.ts";

const PLAIN_FIELDS = String.raw`(?:"\w+":"[^"\\]*",)*?`;
const CONTEXT_DIR = new RegExp(ENVELOPE + String.raw`turn_context","payload":\{[^{}]*?"cwd":"([^"\\]*)"`);
const STEP_CALL = String.raw`(?:custom_tool|function)_call",${PLAIN_FIELDS}"name":"(?:exec|shell|apply_patch)`;
const STEP_END = String.raw`(?:exec_command|patch_apply)_end"|` +
  String.raw`item_completed",${PLAIN_FIELDS}"item":\{${PLAIN_FIELDS}"type":"(?:CommandExecution|FileChange)"`;
/** Matches the head of a record about commands, processes or edits. */
const STEP_HEAD = new RegExp(
  ENVELOPE + String.raw`(?:world_state"|\w+","payload":\{"type":"(?:${STEP_CALL}|${STEP_END}))`,
);
/** A step that may make a commit or get its output, changes the to-do list or the goal, or is the user's own. */
const TELLING_STEP = new RegExp(`${COMMIT_VERBS.source}|write_stdin|update_plan|create_goal|user_shell`);
const OUTPUT_FIELD = /"(?:stdout|aggregated_output)":"/;

/** True if the line can be left out. `head` is its start. */
export function leavesOut(reading: Reading, line: Line, head: string): boolean {
  const { dir } = reading.facts;
  // The first releases name the directory only in commands.
  if (dir === undefined) return false;
  if (!STEP_HEAD.test(head)) return CONTEXT_DIR.exec(head)?.[1] === dir && isOneRecord(line);
  const [beforeOutput] = line.text().split(OUTPUT_FIELD, 1);
  if (TELLING_STEP.test(beforeOutput) || !isOneRecord(line)) return false;
  reading.hasLeftOutStep = true;
  return true;
}
