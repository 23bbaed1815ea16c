import { parse } from "@std/jsonc/parse";
import { messageOf, UserError } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { plainText, SECTIONS } from "./plain_text.ts";

export const STAGES = ["planning", "design", "implementation", "verification", "done"] as const;
export const FRONT_LISTS = ["tags", "entities", "decisions_summary", "related_sessions"] as const;
export const LISTS = [...FRONT_LISTS, ...SECTIONS] as const;
export type ListName = typeof LISTS[number];

/** Models wrap JSON in a code fence, and may say a word before and after it. */
const FENCED = /^(?!\s*[{[])[^]*?(`{3,}|~{3,})[A-Za-z5]*([^]*)\1/;

/** The content of a new log. If a list is left out, its open items are carried over; if it is empty, they are not. */
export type LogInput = { stage?: string; tldr?: string } & Partial<Record<ListName, string[]>>;

/**
 * Parses the JSON given to `xmarks log write`. The error names every mistake, so that a model needs only one more try.
 */
export function parseLogInput(json: string): LogInput {
  let value: unknown;
  try {
    // JSONC allows trailing commas and comments.
    value = parse(FENCED.exec(json)?.[2] ?? json);
  } catch (error) {
    throw new UserError(`stdin is not JSON (${messageOf(error)}); see xmarks log write --help`);
  }
  if (!isObject(value)) throw new UserError("stdin must be one JSON object; see xmarks log write --help");
  const given = Object.entries(value).filter(([, field]) => field !== null)
    .map(([name, field]) => [name, name === "stage" ? String(field).trim().toLowerCase() : field] as const);
  const problems = given.flatMap(([name, field]) => problemWith(name, field) ?? []);
  if (problems.length > 0) throw new UserError(`nothing was written: ${problems.join("; ")}`);
  return Object.fromEntries(given.map(([name, field]) => [name, Array.isArray(field) ? field.map(String) : field]));
}

function problemWith(name: string, value: unknown): string | undefined {
  if (name === "stage") {
    return STAGES.some((stage) => stage === value) ? undefined : `"stage" must be one of ${STAGES.join(", ")}`;
  }
  if (name === "tldr") return typeof value === "string" && plainText(value) ? undefined : `"tldr" must be a sentence`;
  if (!LISTS.some((list) => list === name)) {
    return `${JSON.stringify(name)} is not a field (the fields are stage, tldr, ${LISTS.join(", ")})`;
  }
  const isItem = (item: unknown): boolean =>
    typeof item === "string" || (name === "related_sessions" && Number.isInteger(item));
  return Array.isArray(value) && value.every(isItem) ? undefined : `"${name}" must be a list of strings`;
}
