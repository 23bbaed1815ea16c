// The messages of a session and its subagents, as one sequence.
import { asArray, asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { Actor } from "../events.ts";
import type { Context } from "./tools.ts";
import { upgraded } from "./upgrade.ts";

/** Version 1 records a command that the user ran with `!` as this note, followed by a call of the shell tool. */
const RUN_BY_USER = "The following tool was executed by the user";

export interface Step extends Context {
  message: JsonObject;
}

/** Where the messages begin that the user took back with /undo. They stay until the next prompt, for /redo. */
export function undoneFrom({ info, messages }: JsonObject): number {
  const { messageID } = asObject(asObject(info).revert);
  const at = messageID ? asArray(messages).findIndex((message) => asObject(message).id === messageID) : -1;
  return at < 0 ? Infinity : at;
}

/** `session` is in the form of version 2. Its own messages keep their order, and subagents' go between them by time. */
export function timeline(session: JsonObject, actor: Actor = "agent"): Step[] {
  const own = ownSteps(session, actor);
  const undoneSince = own.find(({ undone }) => undone)?.time ?? Infinity;
  const delegated = asArray(session.subagents).flatMap((child) => timeline(upgraded(asObject(child)), "subagent"))
    .map((step) => ({ ...step, undone: step.undone || step.time >= undoneSince })).sort((a, b) => a.time - b.time);
  const steps: Step[] = [];
  let next = 0;
  for (const step of own) {
    while (next < delegated.length && delegated[next].time < step.time) steps.push(delegated[next++]);
    steps.push(step);
  }
  return steps.concat(delegated.slice(next));
}

function ownSteps(session: JsonObject, actor: Actor): Step[] {
  const info = asObject(session.info);
  const [stored, firstUndone] = [asArray(session.messages), undoneFrom(session)];
  const messages = [...stored, ...asArray(session.queued)].map(asObject);
  const firstMove = messages.find(({ type }) => type === "location-switched");
  let dir = directoryOf(asObject(firstMove?.previous)) ?? directoryOf(info) ?? "/";
  return messages.map((message, nth) => {
    if (message.type === "location-switched") dir = directoryOf(message) ?? dir;
    const before = messages[nth - 1];
    return {
      message,
      time: asInteger(asObject(message.time).created) ?? asInteger(asObject(info.time).created) ?? 0,
      undone: nth >= firstUndone && nth < stored.length,
      cwd: portable(asText(asObject(message.metadata).cwd) ?? dir),
      by: message.type === "assistant" && before?.type === "synthetic" && before.text === RUN_BY_USER ? "user" : actor,
    };
  });
}

export function directoryOf({ location }: JsonObject): string | undefined {
  return asText(asObject(location).directory);
}
