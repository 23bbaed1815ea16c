import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import { readRecords } from "../shared/records.ts";
import type { Reading } from "../source.ts";
import { cwdOf, isSince21 } from "./context.ts";
import { followResume } from "./directory.ts";
import { sessionOfStray } from "./file_names.ts";
import { type Parts, partsFor } from "./parts.ts";
import { takeShortcut } from "./shortcuts.ts";
import { classifyContent, type UserText } from "./user_text.ts";

const ROUTINE =
  /"type":"(?:attachment|system|summary|queue-operation|[\w-]*title|file-history-snapshot)"|"isMeta":true|"<synthetic>"|<(?:command-name|local-command-\w+)>/;
/** Releases from 2.1.100 on write no `summary` records. */
const SUMMARIES_ENDED = 100;
/** Older releases stored the error message as the title if the call for a title failed. */
const FAILED_SUMMARY = /^(?:API Error|Invalid API key|Credit balance is too low|Prompt is too long|No prompt$)/;

export async function readTranscript(reading: Reading): Promise<void> {
  reading.facts.subagent = /\/agent-[^/]*$/.test(reading.entry.path);
  if (sessionOfStray(reading.entry.path)) reading.facts.stray = true;
  const parts = partsFor(reading);
  await readRecords(reading, {
    routine: ROUTINE,
    shortcut: (line) => takeShortcut(parts, line),
    record: (record) => readRecord(parts, record),
  });
  parts.tools.save();
}

function readRecord(parts: Parts, record: JsonObject): void {
  const { context, commands, queue, rewinds } = parts;
  const { facts, emit } = context.reading;
  switch (record.type) {
    case "user":
      return readUser(parts, record);
    case "assistant":
      return readAssistant(parts, record);
    case "system": {
      const said = record.subtype === "local_command" ? classifyContent(record.content, false) : undefined;
      // Such a command, like `/btw`, is not part of the conversation, and starts no turn.
      if (said?.kind === "prompt") readSaid(parts, record, said);
      rewinds.follow(record);
      return noteLeaf(parts, record);
    }
    case "attachment": {
      const { type, isMeta, prompt, origin } = asObject(record.attachment);
      if (type === "queued_command" && isMeta !== true) readSaid(parts, record, classify(prompt, origin));
      return rewinds.follow(record);
    }
    case "progress":
      return rewinds.follow(record);
    case "queue-operation": {
      // A job that was killed at exit is reported only here.
      const said = classifyContent(record.content, false);
      return said.kind === "notification" ? commands.notification(said.text) : queue.operation(record, said);
    }
    case "summary": {
      const [session, title] = [asText(record.leafUuid), asText(record.summary)];
      if (session && title && !FAILED_SUMMARY.test(title)) emit({ kind: "label", session, title });
      return;
    }
    case "custom-title":
      facts.name = asText(record.customTitle);
      return;
    case "ai-title":
      facts.title = asText(record.aiTitle);
      return;
    case "relocated":
      facts.dir = portable(asText(record.relocatedCwd) ?? "") || facts.dir;
  }
}

/**
 * Notes a record that may be the session's last. A `summary` record, often in another file, refers to a session by the
 * id of such a record, so the id is emitted as an alias.
 */
function noteLeaf({ context, rewinds }: Parts, record: JsonObject): void {
  const name = asText(record.uuid);
  if (!name || context.isSubagent(record)) return;
  rewinds.noteLeaf(record);
  if (!isSince21(record, SUMMARIES_ENDED)) context.reading.emit({ kind: "alias", name });
}

/** Recent releases say who sent a message. One that no person sent is ignored, unless it reports a job's end. */
function classify(content: unknown, origin: unknown): UserText {
  const sender = asObject(origin).kind;
  const said = classifyContent(content, sender === "human");
  return sender && sender !== "human" && said.kind !== "notification" ? { kind: "other" } : said;
}

function readUser(parts: Parts, record: JsonObject): void {
  const { context, builtIns, rewinds, tools } = parts;
  const { content } = asObject(record.message);
  const blocks = asArray(content).map(asObject);
  if (blocks.some((block) => block.type === "tool_result")) {
    for (const block of blocks) if (block.type === "tool_result") tools.result(record, block);
    // Words typed when allowing a call follow its result.
    const said = blocks.length > 1 && classifyContent(blocks.filter(({ type }) => type === "text"), false);
    if (said && said.kind === "prompt" && record.isMeta !== true) {
      tools.typed(record, "comment", said.text, "correction");
    }
    return;
  }
  let said = classify(content, record.origin);
  if (said.kind !== "notification" && (record.isMeta === true || record.isCompactSummary === true)) {
    said = { kind: "other" };
  }
  if (context.isSubagent(record)) return readSaid(parts, record, said);

  builtIns.follow(record, said);
  if (said.kind === "other" || said.kind === "output") rewinds.follow(record);
  else startTurn(parts, record, said);
  readSaid(parts, record, said);
  noteLeaf(parts, record);
}

function startTurn({ queue, rewinds }: Parts, record: JsonObject, said: UserText): void {
  if (said.kind === "prompt") {
    queue.delivered(said.text);
    queue.turnEnded(record);
  }
  rewinds.startTurn(record);
}

function readSaid({ context, audience, commands, queue, tools }: Parts, record: JsonObject, said: UserText): void {
  if (said.kind === "notification") return commands.notification(said.text);
  const stamp = context.observe(record);
  if (context.isSubagent(record)) return;
  if (said.kind === "shell") commands.typed(record, said.command);
  if ((said.kind === "shell" || said.kind === "output") && said.output) commands.typedOutput(said.output);
  if (said.kind !== "prompt") return;

  const { text, gist, isPlan } = said;
  if (record.type !== "user") queue.delivered(text);
  followResume(context.reading, cwdOf(record));
  audience.prompt(record, text);
  if (isPlan) tools.approve(stamp.time);
  context.reading.emit({ kind: "prompt", ...stamp, text, gist, form: isPlan ? "plan" : undefined });
}

function readAssistant(parts: Parts, record: JsonObject): void {
  const { context, builtIns, calls, queue, rewinds, tools } = parts;
  const message = asObject(record.message);
  const isAnswer = message.model !== "<synthetic>" || record.isApiErrorMessage === true;
  const command = isAnswer && !context.isSubagent(record) ? builtIns.answered() : undefined;
  if (command) {
    const said = { kind: "prompt", text: command.text } as const;
    startTurn(parts, command.record, said);
    readSaid(parts, command.record, said);
  }
  queue.answered(record);
  rewinds.follow(record);
  calls.fromRecord(record);
  if (record.isApiErrorMessage === true || message.model === "<synthetic>") return noteLeaf(parts, record);
  const blocks = typeof message.content === "string" ? [{ text: message.content }] : asArray(message.content);
  for (const [nth, block] of blocks.map(asObject).entries()) {
    const text = asText(block.text)?.trim();
    if (block.type === "tool_use") tools.call(record, block);
    else if (text) {
      context.say(record, nth, { kind: "reply", text });
      noteLeaf(parts, record);
    }
  }
}
