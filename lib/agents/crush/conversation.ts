// Turns the messages of a session and its subagents into events.
import { asArray, asInteger, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { absolute } from "../../core/paths.ts";
import {
  type Actor,
  type CommandResult,
  type CommandRun,
  commitsIn,
  exited,
  mayCommit,
  type Message,
  type ModelCall,
  type SessionEvent,
} from "../events.ts";
import { diffOf } from "../shared/diff.ts";
import { hunksIn } from "../shared/tool_texts.ts";
import { HAS_CONTENT, type Reading } from "../source.ts";
import { stemOf } from "./dump.ts";
import { bashResult, jobResult } from "./shell.ts";
import { answersText, planIn, questionsText, typedText } from "./texts.ts";

const EDIT_TOOLS = ["edit", "multiedit", "write"];
const READ_TOOLS = [...EDIT_TOOLS, "bash", "job_output", "job_kill", "question"];
const KNOWN_PARTS = ["text", "reasoning", "binary", "image_url", "tool_call", "tool_result", "finish", "shell_command"];

/** What the events of one part of a message have in common. */
interface Origin {
  key: string;
  seconds: number;
  by: Actor;
}

function partsOf(message: JsonObject, type: string): JsonObject[] {
  return asArray(message.parts).map(asObject).filter((part) => part.type === type).map(({ data }) => asObject(data));
}

/** The results that follow a reply, by call. Some models give the same id to calls of different replies. */
function resultsAfter(messages: JsonObject[], at: number): Map<unknown, JsonObject> {
  const results = new Map<unknown, JsonObject>();
  while (++at < messages.length && messages[at].role !== "assistant") {
    for (const result of partsOf(messages[at], "tool_result")) results.set(result.tool_call_id, result);
  }
  return results;
}

export class Conversation {
  readonly #events: SessionEvent[] = [];
  /** The commands in the background, by the id of their shell. Later news of one changes its event. */
  readonly #jobs = new Map<unknown, { run: CommandRun; wasMoved: boolean }>();
  #time = 0;
  /** The time of the plan that awaits the user's answer. */
  #plan?: number;

  constructor(private readonly reading: Reading) {}

  eventsOf(session: JsonObject): SessionEvent[] {
    this.#session(session, "agent");
    return this.#events;
  }

  #session(session: JsonObject, by: Actor): void {
    const info = asObject(session.info);
    const messages = asArray(session.messages).map(asObject);
    const subagents = new Set(asArray(session.subagents).map(asObject));
    const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
    let lastCall: ModelCall | undefined;
    for (const [at, message] of messages.entries()) {
      const origin = { key: `crush ${stemOf(message.id)}`, seconds: Number(message.created_at), by };
      this.#noteUnknown(message);
      if (message.role === "user" && by === "agent") this.#userMessage(message, origin);
      if (message.role !== "assistant") continue;
      const isSummary = Boolean(message.is_summary_message) || message.id === info.summary_message_id;
      lastCall = this.#reply(message, origin, isSummary) ?? lastCall;
      const results = resultsAfter(messages, at);
      for (const [nth, call] of partsOf(message, "tool_call").entries()) {
        const mayRun = at === lastReply && !message.finished_at;
        this.#toolCall(call, results.get(call.id), { ...origin, key: `${origin.key} ${nth}` }, mayRun);
        // A subagent's id ends with that of the call which started it.
        const started = subagents.values().find((child) => String(asObject(child.info).id).endsWith(String(call.id)));
        if (started && subagents.delete(started)) this.#session(started, "subagent");
      }
    }
    for (const child of subagents) this.#session(child, "subagent");
    // Each request overwrites the counts of the one before.
    const [input, output] = [asInteger(info.prompt_tokens), asInteger(info.completion_tokens)];
    if (lastCall && (input || output)) Object.assign(lastCall, { input, output });
  }

  #noteUnknown({ parts }: JsonObject): void {
    if (!Array.isArray(parts)) this.reading.skipped++;
    const isUnknown = asArray(parts).some((part) => !KNOWN_PARTS.includes(String(asObject(part).type)));
    if (isUnknown) this.reading.substance += HAS_CONTENT / 2;
  }

  /** Crush counts in seconds. Events of one second are a millisecond apart, so that a later state is always newer. */
  #timeAt(seconds: number): number {
    const time = asInteger(seconds * 1000) ?? this.#time;
    return this.#time = this.#time >= time && this.#time < time + 1000 ? this.#time + 1 : time;
  }

  #say(kind: Message["kind"], words: string, { key, seconds, by }: Origin, form?: Message["form"]): void {
    const text = words.trim();
    const bySubagent = by === "subagent" || undefined;
    if (text) this.#events.push({ kind, time: this.#timeAt(seconds), key: `${key} ${kind}`, text, form, bySubagent });
  }

  #userMessage(message: JsonObject, origin: Origin): void {
    const texts = partsOf(message, "text");
    // When the user accepts a plan, Crush tells the model so in a hidden message.
    if (this.#plan && texts.some(({ hidden }) => hidden)) this.reading.facts.approvedPlan = this.#plan;
    if (texts.length > 0) this.#plan = undefined;
    this.#say("prompt", texts.map(typedText).join("\n"), origin);
    for (const [nth, { command, output, exit_code }] of partsOf(message, "shell_command").entries()) {
      const result = { ...exited(asInteger(exit_code) ?? 0), printed: asText(output) };
      if (asText(command)) {
        this.#command("", String(command), result, { ...origin, key: `${origin.key} ${nth}`, by: "user" });
      }
    }
  }

  /** Emits the call to the model, unless it brought no reply. */
  #reply(message: JsonObject, origin: Origin, isSummary: boolean): ModelCall | undefined {
    const text = partsOf(message, "text").flatMap((part) => asText(part.text) ?? []).join("\n");
    const hasCalls = partsOf(message, "tool_call").length > 0;
    if (!text && !hasCalls) return undefined;
    // A reply with calls is finished only once they have run.
    const seconds = !hasCalls && asInteger(message.finished_at) || origin.seconds;
    const plan = planIn(text);
    if (!isSummary) this.#say("reply", plan ?? text, { ...origin, seconds }, plan ? "plan" : undefined);
    if (plan) this.#plan = this.#time;
    const model = asText(message.model) ?? "";
    const call: ModelCall = { kind: "call", time: this.#timeAt(seconds), key: origin.key, model };
    this.#events.push(call);
    return call;
  }

  #toolCall(call: JsonObject, result: JsonObject | undefined, origin: Origin, mayRun: boolean): void {
    const name = String(call.name);
    const input = READ_TOOLS.includes(name) && parseObject(asText(call.input) ?? "");
    if (!input) return;
    const metadata = (): JsonObject => parseObject(asText(result?.metadata) ?? "") ?? {};
    const command = asText(input.command);
    if (name === "bash" && command) {
      const details = metadata();
      const ending: CommandResult = result
        ? bashResult(command, result, details)
        : { status: mayRun ? "running" : "unknown" };
      const run = this.#command(
        asText(call.id) ?? "",
        command,
        ending,
        origin,
        details.working_directory ?? input.working_dir,
      );
      if (run.background) this.#jobs.set(details.shell_id, { run, wasMoved: !input.run_in_background });
    } else if (name === "question") {
      this.#say("reply", questionsText(input), origin, "question");
      if (!result?.is_error) this.#say("prompt", answersText(input, asText(result?.content) ?? ""), origin, "answer");
    } else if (result && name.startsWith("job_")) {
      const hasKilled = name === "job_kill" && !result.is_error;
      this.#jobNews(input, hasKilled ? { status: "killed" } : jobResult(result, metadata()));
    } else if (result && !result.is_error && EDIT_TOOLS.includes(name) && asText(input.file_path)) {
      const path = absolute(String(input.file_path), this.reading.facts.dir ?? "/");
      const diff = this.reading.wantsDetails ? diffIn(metadata()) : undefined;
      this.#events.push({ kind: "edit", time: this.#timeAt(origin.seconds), key: origin.key, path, diff });
    }
  }

  #command(
    call: string,
    command: string,
    result: CommandResult,
    { key, seconds, by }: Origin,
    where?: unknown,
  ): CommandRun {
    const { dir } = this.reading.facts;
    const cwd = asText(where) ? absolute(String(where), dir ?? "/") : dir;
    const run: CommandRun = {
      kind: "command",
      time: this.#timeAt(seconds),
      key,
      call,
      command,
      cwd,
      by,
      status: "running",
    };
    this.#events.push(withResult(run, result));
    return run;
  }

  #jobNews({ shell_id, wait }: JsonObject, news: CommandResult): void {
    const job = this.#jobs.get(shell_id);
    if (job?.run.status !== "running") return;
    withResult(job.run, news);
    // Crush moves a slow command to the background by itself. If the agent then waits for it, it was no job.
    if (job.wasMoved && wait && news.exitCode !== undefined) job.run.background = false;
  }
}

function withResult(run: CommandRun, result: CommandResult): CommandRun {
  return Object.assign(run, result, mayCommit(run.command) ? { commits: commitsIn(result.printed ?? "") } : {});
}

/** `write` gives a diff, and the other tools the whole file before and after. */
function diffIn({ diff, old_content: before, new_content: after }: JsonObject): string | undefined {
  return hunksIn(diff) ?? (before || after ? diffOf(asText(before) ?? "", asText(after) ?? "", 1) : undefined);
}
