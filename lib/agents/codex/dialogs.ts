// The text of what Codex shows in a dialog or a panel, and records as data.
import { asArray, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";

/** The ids of the questions whose answer is hidden as it is typed, like a password. */
export function secretQuestions({ questions }: JsonObject): string[] {
  return asArray(questions).map(asObject).filter((asked) => asked.isSecret ?? asked.is_secret).map(({ id }) => `${id}`);
}

/** The user's choices and notes, one a line, without the answers to the `secret` questions. */
export function answersText(output: string, secret: string[]): string {
  const given = Object.entries(asObject(parseObject(output)?.answers)).filter(([id]) => !secret.includes(id));
  return given.flatMap(([, answer]) => {
    const lines = asArray(asObject(answer).answers).flatMap((line) => asText(line)?.replace(/^user_note: /, "") ?? []);
    return lines.length > 1 ? lines.filter((line) => line !== "None of the above") : lines;
  }).join("\n");
}

/** A review's result, laid out as in the reply that later releases write for it. */
export function reviewText({ overall_explanation, findings }: JsonObject): string {
  const comments = asArray(findings).map(asObject).map(({ title, body, code_location }) => {
    const { absolute_file_path, line_range } = asObject(code_location);
    const { start, end } = asObject(line_range);
    const where = absolute_file_path ? ` — ${absolute_file_path}:${start}-${end}` : "";
    return `- ${title}${where}\n${(asText(body) ?? "").replace(/^/gm, "  ")}`;
  });
  const heading = ["", "Review comment:"][comments.length] ?? "Full review comments:";
  return [asText(overall_explanation)?.trim(), heading, ...comments].filter(Boolean).join("\n\n");
}
