// Pi has no questions, to-dos or subagents of its own. These are the forms of the extensions in its package.
import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { dialogText } from "../shared/tool_texts.ts";

export function questionOf(tool: unknown, input: JsonObject): string {
  return tool === "question" ? dialogText([input]) : tool === "questionnaire" ? dialogText(input.questions) : "";
}

export function answerOf(tool: unknown, { answer, answers, cancelled }: JsonObject): string {
  if (tool === "question") return asText(answer) ?? "";
  if (tool !== "questionnaire" || cancelled === true) return "";
  return asArray(answers).flatMap((each) => asText(asObject(each).label) ?? []).join("\n");
}

/** The open items of the `todo` tool's list, or of the steps in plan mode. */
export function todosIn({ todos }: JsonObject): string[] | undefined {
  if (!Array.isArray(todos)) return undefined;
  return todos.map(asObject).filter(({ done, completed }) => !done && !completed)
    .flatMap(({ text }) => asText(text) ?? []);
}

/** A subagent has no transcript. The result of the call that started it holds its messages. */
export function subagentMessages(tool: unknown, { results }: JsonObject): JsonObject[] {
  return tool === "subagent" ? asArray(results).flatMap((each) => asArray(asObject(each).messages)).map(asObject) : [];
}
