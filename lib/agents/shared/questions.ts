import { asArray, asObject, asText } from "../../core/json.ts";

/** The text of a tool call that asks the user. The agents agree on its shape: one `question`, or several. */
export function questionIn(input: unknown): string | undefined {
  const questions = [input, ...asArray(asObject(input).questions)];
  return asText(questions.flatMap((each) => asText(asObject(each).question) ?? []).join(" "));
}
