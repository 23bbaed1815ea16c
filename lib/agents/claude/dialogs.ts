// What the agent asks in a dialog, and what the user types there.
import { asObject, asText, type JsonObject } from "../../core/json.ts";
import { withoutAdded } from "./user_text.ts";

const REFUSAL_WITH_REASON =
  /^(?:The user doesn't want to|Permission for this tool use was denied)[^\n]*[Tt]he user said:\s*/;
const ADVICE_TO_MODEL = /\n\nNote: The user's next message may contain[^]*$/;
/** When the user leaves a list of questions early, the client writes the reason itself, starting like this. */
const LEFT_QUESTIONS = /^The user (?:wants to clarify these questions|has indicated they have provided enough answers)/;

/**
 * What the user chose or typed, one answer a line. `text` is the result as the model saw it, used if `details` lacks
 * them.
 */
export function answersIn(details: JsonObject, text: string): string {
  // The dialog closed by itself while the user was away.
  if (details.afkTimeoutMs !== undefined) return "";
  const answers = details.answers === undefined
    ? Array.from(text.matchAll(/"="(.*?)"(?=, "|\. |\.?$| user notes:| selected preview:)/gs), (found) => found[1])
    : Object.values(asObject(details.answers)).flat();
  const notes = Object.values(asObject(details.annotations)).map((annotation) => asObject(annotation).notes);
  return [...new Set([...answers, ...notes, details.response])]
    .filter((answer) => asText(answer) && answer !== "[No preference]" && answer !== "(notes only)").join("\n").trim();
}

/** The reason that the user gave for refusing a call. */
export function refusalReason(record: JsonObject, text: string): string {
  const opening = REFUSAL_WITH_REASON.exec(text)?.[0];
  const reason = asText(record.userFeedback) ??
    (opening ? withoutAdded(text.slice(opening.length)).replace(ADVICE_TO_MODEL, "") : "");
  if (!LEFT_QUESTIONS.test(reason)) return reason.trim();
  return Array.from(reason.matchAll(/^ *(?:Answer|User notes): (.+)/gm), (found) => found[1]).join("\n");
}
