import { asArray, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { absolute, isAbsolute, portable } from "../../core/paths.ts";
import { type CommandResult, commitsIn, mayCommit, type Message, type SessionEvent, type Stamp } from "../events.ts";
import { diffOf } from "../shared/diff.ts";
import { changesInPatch, type FileChange } from "../shared/patch.ts";
import { isOnWindows, questionText } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { callOf, commandsIn, resultOf, SHELL_TOOL } from "./shell.ts";

/** What a tool gave back, and when. */
export interface Returned {
  block: JsonObject;
  time?: number;
}

/** The events of one `tool_use` block. `returned` is absent while the tool runs. */
export function eventsOfCall(
  call: JsonObject,
  stamp: Stamp,
  returned: Returned | undefined,
  reading: Reading,
): SessionEvent[] {
  const input = asObject(call.input);
  const result = returned?.block.is_error ? undefined : returned?.block.content;
  const bySubagent = reading.facts.subagent;
  switch (call.name) {
    case SHELL_TOOL:
      return commandEvents(call, stamp, returned?.block, reading);
    case "editor":
    case "apply_patch":
      return editEvents(call, stamp, asObject(parseObject(textOf(result))), reading);
    case "ask_question":
      return dialogEvents(input, stamp, textOf(result), returned?.time).map((said) => ({ ...said, bySubagent }));
    case "submit_and_exit": {
      const text = asText(input.summary)?.trim();
      return text && !returned?.block.is_error ? [{ kind: "reply", ...stamp, text, bySubagent }] : [];
    }
  }
  return [];
}

/** The words of a message or a result, which is a string or a list of blocks. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content.trim();
  return asArray(content).map(asObject).flatMap(({ type, text }) => type === "text" && asText(text) || []).join("\n")
    .trim();
}

function dialogEvents(
  { question, options }: JsonObject,
  stamp: Stamp,
  answer: string,
  answered: number = stamp.time,
): Message[] {
  const said: Message[] = [
    { kind: "reply", ...stamp, text: questionText(question, options), form: "question" },
    { kind: "prompt", time: answered, key: `${stamp.key} answer`, text: answer, form: "answer" },
  ];
  return said.filter(({ text }) => text);
}

function commandEvents(
  call: JsonObject,
  stamp: Stamp,
  result: JsonObject | undefined,
  { facts }: Reading,
): SessionEvent[] {
  return commandsIn(call.input).map((command, nth) => {
    const outcome = outcomeOf(command, nth, result);
    return {
      kind: "command",
      time: stamp.time,
      key: `${stamp.key} ${nth}`,
      call: callOf(asText(call.id) ?? "", nth),
      command,
      cwd: facts.dir,
      by: facts.subagent ? "subagent" : "agent",
      notPosix: isOnWindows(facts.dir) || undefined,
      ...outcome,
      commits: mayCommit(command) ? commitsIn(outcome.printed ?? "") : undefined,
    };
  });
}

/** An error of the whole call means that the user, plan mode or a hook kept it from running. */
function outcomeOf(command: string, nth: number, result: JsonObject | undefined): CommandResult {
  if (!result) return { status: "running" };
  if (!result.is_error) return resultOf(command, asArray(result.content)[nth]);
  return { status: /was interrupted|aborted|timed out/.test(textOf(result.content)) ? "unknown" : "refused" };
}

function editEvents(call: JsonObject, stamp: Stamp, result: JsonObject, reading: Reading): SessionEvent[] {
  if (result.success !== true) return [];
  const { dir } = reading.facts;
  return changesOf(call, result, reading.wantsDetails).map(({ file, diff }, nth) => {
    const path = dir && !isAbsolute(portable(file)) ? absolute(file, dir) : portable(file);
    return { kind: "edit", time: stamp.time, key: `${stamp.key} ${nth}`, path, diff };
  });
}

function changesOf({ name, input }: JsonObject, { result }: JsonObject, withDiffs?: boolean): FileChange[] {
  const { input: patch, path, old_text, new_text, insert_line } = asObject(input);
  if (name === "apply_patch") return changesInPatch(asText(input) ?? asText(patch) ?? "", withDiffs);
  const file = asText(path);
  if (!file || !withDiffs) return file ? [{ file }] : [];
  const isNew = asText(result)?.startsWith("File created");
  const before = isNew || insert_line ? "" : asText(old_text) ?? "";
  return [{ file, diff: diffOf(before, asText(new_text) ?? "", isNew ? 1 : undefined) }];
}
