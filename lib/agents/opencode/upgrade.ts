// Turns an exported session of version 1 into one of version 2. The reader then needs to know only that form, and
// opencode 2, which imports no other, can take a copy that was kept before the upgrade. Tools keep their old names and
// fields, as they do in opencode's own upgrade. What the new form has no place for goes into a message's `metadata`.
import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";

const NO_TOKENS = { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } };
/** An editor's attachment, which arrives as a text part: a line with the file's address, and then its content. */
export const EMBEDDED_FILE: RegExp = /^\[(?:\/|[A-Za-z]:\/|[a-z]+:\/\/)[^\n]*\]\n/m;

export function isVersion2(session: JsonObject): boolean {
  return asObject(session.info).location !== undefined;
}

/** The session in the form of version 2, which it may have already. Its subagents are left as they are. */
export function upgraded(session: JsonObject): JsonObject {
  if (isVersion2(session)) return session;
  const { id, projectID, title, agent, model, revert, time, directory, permission } = asObject(session.info);
  const old = asArray(session.messages).map(asObject)
    .map(({ info, parts }) => ({ info: asObject(info), parts: asArray(parts).map(asObject) }));
  const messages = old.flatMap(({ info, parts }) => {
    if (info.role === "user") return userMessages(info, parts);
    if (info.summary !== true) return [assistantMessage(info, parts)];
    return [compaction(info, parts, old.find((request) => request.info.id === info.parentID)?.parts ?? [])];
  });
  return {
    info: { id, projectID, title, agent, model, revert, time, location: { directory }, cost: 0, tokens: NO_TOKENS },
    messages,
    subagents: session.subagents,
    // `opencode run` has nobody to ask, and leaves that in the session's rules.
    startedByScript: asArray(permission).map(asObject)
      .some(({ permission, action }) => permission === "question" && action === "deny"),
  };
}

/** What the user sent, and then what the client added. The first has the old message's id. */
function userMessages({ id, time }: JsonObject, parts: JsonObject[]): JsonObject[] {
  const texts = parts.filter(({ type, text, ignored }) => type === "text" && asText(text) && !ignored);
  const sent = texts.filter(({ synthetic }) => !synthetic).map(({ text }) => String(text));
  const typed = sent.filter((text) => text.search(EMBEDDED_FILE) !== 0);
  const task = sent.length === 0 ? parts.find(({ type }) => type === "subtask") : undefined;
  const files = parts.flatMap(({ type, url, mime, filename: name }) => {
    const data = type === "file" ? asText(url)?.match(/^data:[^,]*;base64,(.*)$/s)?.[1] : undefined;
    return data ? [{ data, mime, name, source: { type: "inline" } }] : [];
  });
  const added = texts.filter(({ synthetic }) => synthetic).map(({ text }) => ({ type: "synthetic", text }));
  const metadata = {
    command: task && (task.command ?? task.agent),
    displayText: typed.length > 0 && typed.length < sent.length ? typed.join("\n") : undefined,
    ...unknownParts(parts),
  };
  const prompt = {
    type: "user",
    text: task?.prompt ?? sent.join("\n"),
    files: files.length ? files : undefined,
    metadata,
  };
  const hasPrompt = prompt.text || prompt.files || metadata.unknownParts;
  return [...hasPrompt ? [prompt] : [], ...added]
    .map((message, nth) => ({ ...message, id: nth === 0 ? id : `${id}_${nth}`, time }));
}

/** Counts the parts with text whose type is new to us, so that a change of format is noticed. */
function unknownParts(parts: JsonObject[]): { unknownParts?: number } {
  const { length } = parts.filter(({ type, text }) => text && type !== "text" && type !== "reasoning");
  return length > 0 ? { unknownParts: length } : {};
}

function assistantMessage(info: JsonObject, parts: JsonObject[]): JsonObject {
  const { id, time, cost } = info;
  const steps = parts.filter(({ type, tokens }) => type === "step-finish" && tokens).map(({ tokens }) => usage(tokens));
  return {
    id,
    type: "assistant",
    time,
    agent: info.agent ?? info.mode ?? "build",
    model: modelOf(info),
    content: parts.flatMap((part) => contentOf(part, asObject(time).created)),
    cost,
    tokens: usage(info.tokens),
    // Early releases made all the calls of a turn in one message, whose own tokens are those of the last.
    metadata: { cwd: asObject(info.path).cwd, steps: steps.length > 1 ? steps : undefined, ...unknownParts(parts) },
  };
}

function compaction(info: JsonObject, parts: JsonObject[], requestParts: JsonObject[]): JsonObject {
  const request = requestParts.find(({ type }) => type === "compaction");
  const summary = parts.filter(({ type }) => type === "text").map(({ text }) => text).join("\n\n");
  const failure = { status: "failed", error: { type: "unknown", message: "The summary was not finished" } };
  return {
    id: request ? info.parentID : info.id,
    type: "compaction",
    time: info.time,
    reason: request?.auto ? "auto" : "manual",
    ...info.error || !summary ? failure : { status: "completed", summary },
    model: modelOf(info),
    tokens: usage(info.tokens),
    metadata: { keepID: request?.tail_start_id },
  };
}

function modelOf({ modelID, providerID }: JsonObject): JsonObject {
  return { id: modelID ?? "", providerID: providerID ?? "" };
}

/** Earlier releases counted reasoning within `output`, and later ones count it beside that. */
function usage(tokens: unknown): JsonObject {
  const { input = 0, output = 0, reasoning = 0, total, cache } = asObject(tokens) as Record<string, number>;
  const { read = 0, write = 0 } = asObject(cache) as Record<string, number>;
  const isWithin = output >= reasoning && !(total >= input + output + reasoning + read + write);
  return { input, output: isWithin ? output - reasoning : output, reasoning, cache: { read, write } };
}

function contentOf(part: JsonObject, messageTime: unknown): JsonObject[] {
  const { type, text, metadata: native } = part;
  if (type === "text" || type === "reasoning") return part.synthetic || part.ignored ? [] : [{ type, text, native }];
  if (type !== "tool") return [];
  const { status, input = {}, output = "", error, metadata = {}, time } = asObject(part.state);
  const { start: created = messageTime, end: completed } = asObject(time);
  const ending = status === "completed"
    ? { status, content: [{ type: "text", text: output }] }
    : status === "error"
    ? { status, error: { type: "tool.execution", message: error } }
    : { status: "running" };
  const state = { ...ending, input, metadata };
  return [{ type, id: part.callID, name: part.tool, native, state, time: { created, completed } }];
}
