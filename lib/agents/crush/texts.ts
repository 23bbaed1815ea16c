// Separates the words of the user and the model from what Crush put around them.
import { asArray, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { questionText } from "../shared/tool_texts.ts";

const AFTER_SUMMARY = "The previous session was interrupted because it got too long, the initial user request was:";
const INITIALIZE = /^(?:Analyze this codebase and create\/update \*\*|Please analyze this codebase and create a \*\*)/;
const SKILL = /^<loaded_skill>\s*<name>(.*?)<\/name>.*<\/loaded_skill>/s;
const PLAN_MARKER = /^[ \t]*<!-- CRUSH_PLAN_(?:START|READY) -->[ \t]*$/gm;

/** Empty if the user typed none of it. */
export function typedText({ text, hidden }: JsonObject): string {
  const sent = asText(text)?.trim() ?? "";
  if (hidden || sent.startsWith(AFTER_SUMMARY)) return "";
  return INITIALIZE.test(sent) ? "/init" : sent.replace(SKILL, "/$1");
}

/** The plan in a reply, if it is one. */
export function planIn(reply: string): string | undefined {
  const plan = reply.includes("CRUSH_PLAN_READY") ? reply.replace(PLAN_MARKER, "") : reply;
  return plan === reply ? undefined : plan.trim();
}

/** Some models send the list as a text, which Crush accepts. */
function questionsIn({ questions }: JsonObject): JsonObject[] {
  return asArray(typeof questions === "string" ? parseObject(`{"list":${questions}}`)?.list : questions).map(asObject);
}

export function questionsText(input: JsonObject): string {
  return questionsIn(input).map(({ question, choices, options }) => questionText(question, choices ?? options))
    .join("\n\n");
}

/** What the user chose or typed, one answer or note on each line. Crush names a choice by its id. */
export function answersText(input: JsonObject, result: string): string {
  const answers = result.split(/(?:^|\n\n)Q\d+: /).slice(1);
  return questionsIn(input).flatMap(({ question, choices, options }, nth) => {
    const labelOf = (id: unknown): unknown =>
      asArray(choices ?? options).map(asObject).find((choice) => choice.id === id)?.label ?? id;
    return (answers[nth] ?? "").slice(asText(question)?.length)
      .replace(/^User selected: (.*)/m, (_, ids) => asArray(parseObject(`{"ids":${ids}}`)?.ids).map(labelOf).join(", "))
      .replace(/^User (?:answered: |provided: |skipped this question)|^Notes:$/gm, "")
      .split("\n").filter(Boolean);
  }).join("\n");
}
