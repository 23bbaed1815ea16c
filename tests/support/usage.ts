// Model calls, to-do lists and dialogs in the shapes that the real clients write.
import { parseLines, type Sandbox } from "./sandbox.ts";
import { ClaudeSession, type CodexSession } from "./sessions.ts";

export type Spent = [input: number, output: number, cacheRead?: number, cacheWrite?: number];

const runningTotals = new WeakMap<CodexSession, number[]>();

/** The rows of an xmarks command with `--json`. */
export async function jsonOf(box: Sandbox, args: string[], env = {}) {
  return parseLines(await box.ok(["xmarks", ...args, "--json"], { env }));
}

/** Adds one model call, which takes a second. A Claude Code call with the `id` of an earlier one is its next line. */
export function spend<T extends ClaudeSession | CodexSession>(
  session: T,
  [input, output, cacheRead = 0, cacheWrite = 0]: Spent,
  { model = "", id = `msg_${crypto.randomUUID()}` } = {},
): T {
  if (session instanceof ClaudeSession) {
    const usage = {
      input_tokens: input,
      cache_creation_input_tokens: cacheWrite,
      cache_read_input_tokens: cacheRead,
      output_tokens: output,
    };
    const content = [{ type: "thinking", thinking: "" }];
    const message = {
      model: model || "claude-opus-4-5-20251101",
      id,
      type: "message",
      role: "assistant",
      content,
      usage,
    };
    return session.raw(session.record({ message, type: "assistant" }, { requestId: `req_${id}` })) as T;
  }
  const last = [input + cacheRead, cacheRead, output];
  const total = last.map((count, at) => count + (runningTotals.get(session)?.[at] ?? 0));
  runningTotals.set(session, total);
  const counts = ([input_tokens, cached_input_tokens, output_tokens]: number[]) => {
    return { input_tokens, cached_input_tokens, output_tokens, total_tokens: input_tokens + output_tokens };
  };
  session.line("turn_context", { model: model || "gpt-5.5" }).time -= 1000;
  const info = { last_token_usage: counts(last), total_token_usage: counts(total) };
  return session.line("event_msg", { type: "token_count", info }) as T;
}

/** Has the session's next record come at this time. */
export function at<T extends { time: number }>(session: T, time: string | number): T {
  session.time = new Date(time).getTime() - 1000;
  return session;
}

export function listTodos(session: ClaudeSession, open: string[], done: string[] = []) {
  const todos = [
    ...done.map((content) => ({ content, status: "completed" })),
    ...open.map((content) => ({ content, status: "pending" })),
  ];
  return session.tool("TodoWrite", { todos }, { content: "Todos have been modified", is_error: false }, {});
}

export function answer(session: ClaudeSession, question: string, choice: string) {
  const questions = [{ question, options: [{ label: choice }] }];
  const result = { content: "User has answered your questions", is_error: false };
  return session.tool("AskUserQuestion", { questions }, result, { questions, answers: { [question]: choice } });
}
