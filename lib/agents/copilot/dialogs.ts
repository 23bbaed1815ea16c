import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { questionText } from "../shared/tool_texts.ts";

const ANSWER = /^User (?:responded|selected|answered):\s*([^]+)/;
const REFUSAL_REASON = /^The user rejected this tool call\.\s*User feedback:\s*([^]+)/;
const PLAN_FEEDBACK = /^Plan not approved\. User feedback:\s*([^]+?)(?:\n\nPlease update the plan based on .*)?$/;

export function fieldsOf({ requestedSchema }: JsonObject): JsonObject[] {
  return Object.values(asObject(asObject(requestedSchema).properties)).map(asObject);
}

/** What `ask_user` asks: a form, or in older releases one question. */
export function askedText(input: JsonObject): string {
  const { question, choices, message } = input;
  const fields = fieldsOf(input).map((field) => {
    const titled = asArray(field.oneOf).map((choice) => asObject(choice).title);
    const label = [field.title, field.description].filter(asText).join(": ");
    return questionText(label, field.enumNames ?? field.enum ?? asObject(field.items).enum ?? titled);
  });
  return [questionText(question ?? message, choices), ...fields].filter(Boolean).join("\n\n");
}

/** The user's answer, from the result of `ask_user`. The screen's form of it names each field on a line. */
export function answerIn({ result }: JsonObject, hasOneField: boolean): string | undefined {
  const { content, detailedContent } = asObject(result);
  const answer = [detailedContent, content].map((text) => ANSWER.exec(asText(text) ?? "")?.[1].trim()).find(Boolean);
  return hasOneField ? answer?.replace(/^[\w-]+(?:: |=)/, "") : answer;
}

/** What the user typed when refusing a tool or a plan. */
export function correctionIn(result: string): string | undefined {
  return (REFUSAL_REASON.exec(result) ?? PLAN_FEEDBACK.exec(result))?.[1].trim();
}
