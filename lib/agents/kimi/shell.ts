// Kimi tells how a command ended only in the text that it gives the model.
import { type CommandResult, exited } from "../events.ts";
import { xmlText } from "../shared/tool_texts.ts";

/** `task` names the command's log, if it went on in the background or printed more than the text holds. */
export interface ShellReport extends CommandResult {
  task?: string;
}

const BACKGROUND = /^task_id: (bash-\w+)\npid: \d+\ndescription: [^]*?\nstatus: running\n/;
const SO_FAR = "\n\nforeground_output:\n";
const NEVER_RAN = new RegExp(
  '^(?:Tool "Bash" was (?:not run|denied)|Auto Review (?:denied|could not)|Aborted before command started|' +
    "Command cannot be empty|description is required when)",
);
const STOPPED = /(?:^|\n)(?:Command killed by timeout \(\w+\)|Interrupted by user|Output limit exceeded: .*)\.?$/;
const FAILED = /(?:^Process exited with code \S+\n|^|\n)Command failed with exit code: (-?\d+)\.$/;
const SILENT_SUCCESS = /(?:^|\n)Command executed successfully\.$/;

const PREVIEW_HEAD = /^Tool output exceeded \d+ characters;[^]*?\n\n\[preview: chars [^\n]*\n/;
const PREVIEW_GAP = /^.*\n\n\[elided: chars .*\n\n\[preview: chars .*\n.*/m;
const LOG_NOTE = /\n\n(?:\[Full output saved\]\n)?task_id: (bash-\w+)\noutput_(?:path|size_bytes): .*(?:\n\w+: .*)*$/;
const CUT_NOTE = / ?Output is truncated to fit in the message\.$/;
/** All of the notes above that follow an output fit into this many characters. */
const ENDING_LENGTH = 2000;

/** The status is `unknown` for an error that does not say whether the command ran. */
export function shellReport(text: string, isError: boolean): ShellReport {
  const job = isError ? undefined : BACKGROUND.exec(text)?.[1];
  if (job) return { status: "running", background: true, task: job, printed: text.split(SO_FAR)[1] };

  const isPreview = PREVIEW_HEAD.test(text);
  // The lines on both sides of a cut are dropped too. Part of a line could be part of a secret, which masking would not
  // recognise.
  const shown = isPreview ? text.replace(PREVIEW_HEAD, "").replace(PREVIEW_GAP, "[…]") : text;
  const [start, end] = [shown.slice(0, -ENDING_LENGTH), shown.slice(-ENDING_LENGTH)];
  const logNote = isPreview || end.includes("[Full output saved]") ? LOG_NOTE.exec(end) : undefined;
  const [task, ending] = [logNote?.[1], end.slice(0, logNote?.index).replace(CUT_NOTE, "")];
  const without = (note: RegExp): string => (start + ending.replace(note, "")).trimEnd();
  if (!isError) return { ...exited(0), task, printed: without(SILENT_SUCCESS) };
  const code = FAILED.exec(ending)?.[1];
  if (code) return { ...exited(Number(code)), task, printed: without(FAILED) };
  if (NEVER_RAN.test(text)) return { status: "refused" };
  return { status: STOPPED.test(ending) ? "killed" : "unknown", task, printed: without(STOPPED) };
}

/** The output in the message that tells the model of a job's end. */
export function notifiedOutput(text: string): string | undefined {
  const preview = /<output-preview [^>]*>\n.*\n([^]*)\n<\/output-preview>/.exec(text)?.[1];
  const whole = text.includes('truncated="true"') ? preview?.replace(/^.*/, "[…]") : preview;
  return (whole ? xmlText(whole) : /<task-notification>\n([^]*)\n<\/task-notification>/.exec(text)?.[1])?.trimEnd();
}

/** The text of a tag around a command that the user ran with `!`, or around its output. */
export function tagText(text: string, tag: string): string {
  return xmlText(text.split(`<${tag}>`)[1]?.split(`</${tag}>`)[0] ?? "");
}
