// An exported session as the texts that the installed opencode imports, one for each subagent too.
import { UserError } from "../../core/errors.ts";
import { asArray, asObject, type JsonObject } from "../../core/json.ts";
import type { Generation } from "./client.ts";
import { undoneFrom } from "./timeline.ts";
import { isVersion2, upgraded } from "./upgrade.ts";

/** opencode imports one session at a time, and a subagent's must name its parent. */
export function importable(session: JsonObject, generation: Generation, parentID?: unknown): string[] {
  if (generation !== 2 && isVersion2(session)) {
    throw new UserError("the session is from opencode 2, and the opencode on PATH is older; upgrade it");
  }
  const { info, messages } = generation === 2 ? forVersion2(upgraded(session)) : session;
  return [
    JSON.stringify({ info: { ...asObject(info), parentID }, messages }),
    ...asArray(session.subagents).flatMap((child) => importable(asObject(child), generation, asObject(info).id)),
  ];
}

/** On import, version 2 forgets which messages were undone, and would give them to the model again. */
function forVersion2(session: JsonObject): JsonObject {
  return {
    info: { ...asObject(session.info), revert: undefined },
    messages: asArray(session.messages).slice(0, undoneFrom(session)).map(asObject).map(finished),
  };
}

/** It also drops a reply that was cut off, along with the commands in it. */
function finished(message: JsonObject): JsonObject {
  if (message.type !== "assistant") return message;
  const time = asObject(message.time);
  const content = asArray(message.content).map(asObject).map((part) => {
    const { status, input } = asObject(part.state);
    if (status !== "running" && status !== "streaming") return part;
    const error = { type: "aborted", message: "Tool execution was interrupted" };
    return { ...part, state: { status: "error", input: asObject(input), error } };
  });
  return { ...message, content, time: { ...time, completed: time.completed ?? time.created } };
}
