// The three tools. The MCP server's schemas and the flags of `xmarks recall` both come from these tables.
import { UsageError } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import { clip } from "../core/text.ts";
import type { Store } from "../store/store.ts";
import { quoted } from "./answer.ts";
import type { Caller } from "./caller.ts";
import { commands } from "./commands.ts";
import { read } from "./read.ts";
import type { Input, Request, Spelling, ToolName } from "./request.ts";
import { Scope } from "./scope.ts";
import { search } from "./search.ts";

export interface Parameter {
  type: "string" | "integer" | "boolean";
  help: string;
  /** The name is clear enough, so the help is left out of the schema to save tokens. */
  isPlain?: boolean;
}

export const PARAMETERS: Record<keyof Input, Parameter> = {
  query: { type: "string", help: "go to the best hit for these words", isPlain: true },
  error: { type: "string", help: "an error message: see what was done after it", isPlain: true },
  session: { type: "string", help: "only the session with this hash", isPlain: true },
  here: { type: "boolean", help: "only this repository" },
  dir: { type: "string", help: "only this directory and below", isPlain: true },
  branch: { type: "string", help: "only sessions last on this branch", isPlain: true },
  agent: { type: "string", help: "only this agent's sessions", isPlain: true },
  since: { type: "string", help: "3d, last week, 2026-07-20" },
  until: { type: "string", help: "up to then", isPlain: true },
  failed: { type: "boolean", help: "only commands that failed", isPlain: true },
  limit: { type: "integer", help: "at most this many", isPlain: true },
  at: { type: "integer", help: "show around this step" },
  from: { type: "integer", help: "go on from this step" },
  skip: { type: "integer", help: "leave out this many results, or characters of a step", isPlain: true },
  output: { type: "boolean", help: "with what commands printed" },
  diffs: { type: "boolean", help: "with each edit's diff", isPlain: true },
};

export interface Tool {
  name: ToolName;
  /** Keep this short: it takes up context in every session. */
  description: string;
  /** On the command line, the first one is given without a flag. */
  parameters: (keyof Input)[];
  required?: keyof Input;
  answer(request: Request): Promise<string>;
}

export const TOOLS: Tool[] = [
  {
    name: "search",
    description: "Search earlier coding-agent sessions: what was asked, decided, run and edited. Use when the user " +
      'refers to past work. query is keywords or a question; a "quoted phrase" is exact.',
    parameters: ["query", "here", "dir", "branch", "agent", "since", "until", "limit", "skip"],
    required: "query",
    answer: search,
  },
  {
    name: "read",
    description: "Read an earlier session by its hash: from the start, at a step that search gave, or at the best " +
      "hit for query.",
    parameters: ["session", "at", "from", "skip", "query", "output", "diffs"],
    required: "session",
    answer: read,
  },
  {
    name: "commands",
    description: "Shell commands that agents ran with query's words, and whether they worked. Give error, an error " +
      "message, to see what was done after it before.",
    parameters: ["query", "error", "failed", "session", "here", "agent", "since", "until", "limit", "skip"],
    answer: commands,
  },
];

/** Longer arguments are cut. Even of a pasted stack trace, a search needs no more than this. */
const LONGEST_TEXT = 2000;

/** Throws a `UserError` that says what to change if the call cannot be answered. */
export async function callTool(
  store: Store,
  caller: Caller,
  tool: Tool,
  given: JsonObject,
  spell: Spelling,
): Promise<string> {
  const input = inputOf(tool, given);
  await store.check("everything");
  return await tool.answer({ store, caller, scope: await Scope.of(store, caller), input, spell });
}

function inputOf({ name, parameters, required }: Tool, given: JsonObject): Input {
  const input: Input = Object.fromEntries(parameters.map((key) => [key, valueOf(key, given[key])]));
  if (required && !input[required]) {
    throw new UsageError(`${name} needs ${required}; it takes ${parameters.join(", ")}`);
  }
  return input;
}

/** Models write numbers as text, and fill the parameters that they do not need with null, "", 0 or false. */
function valueOf(key: keyof Input, value: unknown): unknown {
  const { type } = PARAMETERS[key];
  const text = typeof value === "object" && value ? undefined : String(value ?? "").trim();
  if (text === "") return undefined;
  if (type === "string" && text) return clip(text, LONGEST_TEXT);
  if (type === "integer" && text && /^\d{1,15}$/.test(text)) return Number(text) || undefined;
  if (type === "boolean" && (text === "true" || text === "false")) return text === "true" || undefined;
  const expected = { string: "a text", integer: "a whole number", boolean: "true or false" }[type];
  throw new UsageError(`${key} must be ${expected}${text ? `, not ${quoted(text, 40)}` : ""}`);
}
