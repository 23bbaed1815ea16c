import { asArray, asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { basename, portable } from "../../core/paths.ts";
import { databaseOf } from "../shared/database_path.ts";
import { readDocument } from "../shared/document.ts";
import { HAS_CONTENT, type Reading } from "../source.ts";
import { exportSession } from "./export.ts";
import { isStrayName } from "./layout.ts";
import { commentsIn, isFromRun, typedText, unquoted } from "./prompts.ts";
import { directoryOf, type Step, timeline } from "./timeline.ts";
import { ToolReader } from "./tools.ts";
import { EMBEDDED_FILE, isVersion2, upgraded } from "./upgrade.ts";

const PLACEHOLDER_TITLE = /^(?:New session - \d{4}-|ACP Session [\da-f]{8}-)/i;
/** Messages with text that neither the user nor the model wrote. */
const CLIENTS_OWN = ["synthetic", "system", "skill"];

/** Reads a session from where opencode has it, or from a kept copy of its export. */
export async function readSession(reading: Reading): Promise<void> {
  const { entry, facts, content } = reading;
  const stored = await (content ? readDocument(reading) : exportSession(entry.path, entry.session!));
  const session = upgraded(stored);
  const info = asObject(session.info);
  const title = asText(info.title);
  const steps = timeline(session);
  const prompts = steps.filter(({ message, by }) => message.type === "user" && by === "agent");
  const scripted = scriptedPrompts(prompts, session.startedByScript === true, isVersion2(stored));
  facts.dir = portable(directoryOf(info) ?? "") || undefined;
  facts.title = PLACEHOLDER_TITLE.test(title ?? "") ? undefined : title;
  facts.began = asInteger(asObject(info.time).created);
  facts.stray = isStrayName(basename(databaseOf(entry.path))) || undefined;
  facts.headless = (scripted.size > 0 || session.startedByScript === true) && scripted.size === prompts.length;

  const tools = new ToolReader(reading);
  for (const step of steps) {
    const { message, ...context } = step;
    reading.substance += unknownPieces(message) * HAS_CONTENT / 2;
    if (message.type === "user" && step.by === "agent") emitPrompt(reading, step, scripted.has(step));
    if (message.type === "shell") tools.userShell(message, context);
    if (message.type === "synthetic") {
      emitComments(reading, step);
      tools.notice(message);
    }
    if (message.type === "assistant") emitReply(reading, step);
    if (message.type === "assistant" || message.type === "compaction") emitCalls(reading, step);
    for (const part of partsOf(message, "tool")) tools.call(part, context);
  }
}

function partsOf({ content }: JsonObject, type: string): JsonObject[] {
  return asArray(content).map(asObject).filter((part) => part.type === type);
}

/** How many texts in the message are of a type that is new to us. */
function unknownPieces({ type, text, content, metadata }: JsonObject): number {
  const unknown = asArray(content).map(asObject).filter(({ type, text }) =>
    text && type !== "text" && type !== "reasoning"
  );
  const isUnknown = (text || content) && !["user", "assistant", ...CLIENTS_OWN].includes(String(type));
  return unknown.length + (isUnknown ? 1 : 0) + (asInteger(asObject(metadata).unknownParts) ?? 0);
}

/** The prompts that came from `opencode run`. A person may have typed others, before or on taking over. */
function scriptedPrompts(prompts: Step[], startedByScript: boolean, inVersion2: boolean): Set<Step> {
  if (!startedByScript) return new Set(prompts.filter(({ message }) => inVersion2 && isFromRun(message)));
  const firstTyped = prompts.findIndex(({ message: { text } }, nth) => nth > 0 && unquoted(String(text)) === text);
  return new Set(firstTyped < 0 ? prompts : prompts.slice(0, firstTyped));
}

/** A fork gives its copies new ids, but keeps their times. */
function keyOf(time: number, text: string): string {
  return `opencode ${time} ${text}`;
}

function emitPrompt(reading: Reading, step: Step, isScripted: boolean): void {
  const { message, time, undone } = step;
  const sent = asText(message.text)?.trim() ?? "";
  const text = typedText(isScripted ? { ...message, text: unquoted(sent) } : message);
  // Version 2 joins an editor's attachments to the typed words, and does not mark where they end.
  const attachment = text.search(EMBEDDED_FILE);
  const gist = attachment > 0 ? text.slice(0, attachment).trim() : undefined;
  if (text) reading.emit({ kind: "prompt", time, undone, key: keyOf(time, sent), text, gist });
  if (asObject(message.metadata).displayText !== undefined) emitComments(reading, step);
}

function emitComments({ emit }: Reading, { message, time, undone }: Step): void {
  for (const text of commentsIn(asText(message.text) ?? "")) {
    emit({ kind: "prompt", time, undone, key: keyOf(time, text), text, form: "correction" });
  }
}

function emitReply({ emit }: Reading, { message, time, undone, by }: Step): void {
  const text = partsOf(message, "text").flatMap((part) => asText(part.text) ?? []).join("\n").trim();
  // The plan agent gives its plan as the reply that ends its turn.
  const form = message.agent === "plan" && partsOf(message, "tool").length === 0 ? "plan" : undefined;
  if (text) emit({ kind: "reply", time, undone, key: keyOf(time, text), text, form, bySubagent: by === "subagent" });
}

function emitCalls({ emit }: Reading, { message, time, undone, by }: Step): void {
  const model = asText(asObject(message.model).id) ?? "";
  const steps = asArray(asObject(message.metadata).steps ?? [message.tokens]).map(asObject);
  for (const [nth, tokens] of steps.entries()) {
    const { read, write } = asObject(tokens.cache);
    const counts = [tokens.input, tokens.output, tokens.reasoning, read, write].map((count) => asInteger(count) ?? 0);
    const [input, output, reasoning, cacheRead, cacheWrite] = counts;
    // Subagents that work side by side may start at the same moment, and no fork copies them.
    const key = `opencode ${time} call ${nth} ${by === "subagent" ? message.id : `${model} ${input} ${cacheRead}`}`;
    const call = { kind: "call", time, undone, key, model } as const;
    if (counts.some(Boolean)) emit({ ...call, input, output: output + reasoning, cacheRead, cacheWrite });
    // Without tokens, only a text shows that a model was called at all.
    else if (partsOf(message, "text").length > 0) emit(call);
  }
}
