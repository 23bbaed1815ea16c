import { asArray, asInteger, asObject, asText, asTime, type JsonObject, parseObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { Stamp } from "../events.ts";
import { differencesFrom } from "../shared/conflict_copies.ts";
import { diffOf } from "../shared/diff.ts";
import { readRecords } from "../shared/records.ts";
import { dialogText, isOnWindows, uncheckedItems } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { Commands, resultText, type Tasks } from "./commands.ts";

interface State {
  time: number;
  count: number;
  /** The calls of the latest response that have no result yet, with the key of each command. Results come in order. */
  pending: (string | null)[];
  tasks: Tasks;
  planTime?: number;
}

const EDIT_TOOLS = new Set<unknown>(["write_to_file", "replace_file_content", "multi_replace_file_content"]);
const ROUTINE = /"source":"SYSTEM"/;
/** The documents that the agent writes for the user are in the conversation's own folder. */
const ARTIFACT = /[\\/]brain[\\/][^\\/]+[\\/]([^\\/]+)\.md$/;

export async function readFile(reading: Reading): Promise<void> {
  const { entry, facts } = reading;
  if (entry.role === "history") {
    return readRecords(reading, { routine: ROUTINE, record: (record) => readHistoryLine(reading, record) });
  }
  facts.stray = entry.companions !== undefined;
  const difference = await differencesFrom(entry.companions?.[0], reading);
  const reader = new StepReader(reading);
  await readRecords(reading, {
    routine: ROUTINE,
    record: (step) => reader.read(step, difference(reader.state.count, step)),
  });
  // Which records a conflict copy shares with its original depends on both files.
  if (facts.stray) reading.offset = 0;
}

/** Only the history of typed prompts names a conversation's directory. */
function readHistoryLine({ emit }: Reading, { conversationId, workspace }: JsonObject): void {
  const session = asText(conversationId);
  const dir = asText(workspace);
  if (session && dir) emit({ kind: "label", session, dir: portable(dir) });
}

class StepReader {
  readonly state: State;
  readonly #commands: Commands;

  constructor(private readonly reading: Reading) {
    this.state = Object.assign(reading.state, { time: 0, count: 0, pending: [], tasks: {}, ...reading.state });
    this.#commands = new Commands(this.state.tasks, (event) => reading.emit(event));
  }

  read(step: JsonObject, keyEnd: string): void {
    const { state, reading: { entry, emit } } = this;
    const time = state.time = asTime(step.created_at) ?? state.time;
    const stamp = { time, key: `antigravity ${entry.session} ${++state.count}${keyEnd}` };
    const content = asText(step.content) ?? "";
    if (step.type === "PLANNER_RESPONSE") return this.#response(step, content.trim(), stamp);
    if (step.source === "SYSTEM" && step.type !== "ERROR_MESSAGE") return this.#commands.notified(content);
    if (step.type === "USER_INPUT") return this.#input(content, stamp);
    if (step.source === "USER_EXPLICIT") return;
    const call = state.pending.shift();
    const result = resultText(content);
    if (call) return this.#commands.returned(call, result);
    const text = step.type === "ASK_QUESTION" && /^\s*A\d+: /.test(result) && result.replace(/^A\d+: /gm, "").trim();
    if (text) emit({ kind: "prompt", ...stamp, text, form: "answer" });
  }

  /** Comments on the agent's documents come before the request, which may be empty. */
  #input(content: string, stamp: Stamp): void {
    const { emit, facts } = this.reading;
    const [before] = content.split(/<(?:USER_REQUEST|ADDITIONAL_METADATA|USER_SETTINGS_CHANGE)>/, 1);
    const review = before.includes("Comments on artifact URI: ") ? before : "";
    const comments = Array.from(review.matchAll(/^Comment: "([^]+?)"(?=\n\n|\s*(?![^]))/gm), ([, comment]) => comment);
    if (comments.length > 0) {
      emit({ kind: "prompt", ...stamp, key: `${stamp.key} review`, text: comments.join("\n"), form: "correction" });
    }
    if (/plan\.md\s+The user has approved this document/.test(review)) facts.approvedPlan = this.state.planTime;
    const text = (/<USER_REQUEST>([^]*?)(?:<\/USER_REQUEST>|$)/.exec(content)?.[1] ?? (review ? "" : before)).trim();
    if (text) emit({ kind: "prompt", ...stamp, text });
    this.#commands.userSpoke();
  }

  #response(step: JsonObject, text: string, stamp: Stamp): void {
    const { emit } = this.reading;
    const [input, output, cacheRead] = ["input", "output", "cache_read"].map((name) =>
      asInteger(step[`${name}_tokens`])
    );
    const model = asText(step.model) ?? "";
    if (model || output !== undefined) emit({ kind: "call", ...stamp, model, input, output, cacheRead });
    if (text) emit({ kind: "reply", ...stamp, text });
    this.state.pending = asArray(step.tool_calls).map(asObject).map(({ name, args }, nth) => {
      const key = `${stamp.key} ${nth}`;
      this.#toolCall(name, decoded(asObject(args)), { ...stamp, key });
      return name === "run_command" ? key : null;
    });
  }

  #toolCall(name: unknown, args: JsonObject, stamp: Stamp): void {
    const { emit, wantsDetails } = this.reading;
    const [command, dir, path] = [args.CommandLine, args.Cwd, args.TargetFile].map(asText);
    if (name === "run_command" && command) {
      const run = { call: stamp.key, command, cwd: dir && portable(dir), notPosix: isOnWindows(dir) };
      emit({ kind: "command", ...stamp, ...run, by: "agent", status: "unknown" });
    } else if (name === "manage_task") this.#commands.managed(args.Action, args.TaskId);
    else if (name === "ask_question") {
      const text = dialogText(args.questions);
      if (text) emit({ kind: "reply", ...stamp, text, form: "question" });
    } else if (EDIT_TOOLS.has(name) && path) {
      emit({ kind: "edit", ...stamp, path: portable(path), diff: wantsDetails ? diffIn(args) : undefined });
      this.#artifact(ARTIFACT.exec(path)?.[1] ?? "", args, stamp);
    }
  }

  #artifact(name: string, args: JsonObject, stamp: Stamp): void {
    const { emit, facts } = this.reading;
    const text = asText(args.CodeContent);
    if (name.endsWith("plan") && text) {
      this.state.planTime = stamp.time;
      emit({ kind: "reply", ...stamp, text, form: "plan" });
    }
    if (name !== "task") return;
    if (text) facts.todos = [];
    for (const { before, after } of replacementsIn(args)) {
      const replaced = uncheckedItems(before);
      facts.todos = [...(facts.todos ?? []).filter((item) => !replaced.includes(item)), ...uncheckedItems(after)];
    }
  }
}

/** The plain transcript encodes each argument as JSON a second time. */
function decoded(args: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => {
      const isList = name === "questions" || name === "ReplacementChunks";
      const isEncoded = typeof value === "string" && (isList || value.startsWith('"'));
      return [name, isEncoded ? parseObject(`{"value":${value}}`)?.value ?? value : value];
    }),
  );
}

function replacementsIn(args: JsonObject): { before: string; after: string }[] {
  return asArray(args.ReplacementChunks ?? [args]).map(asObject).map((chunk) => ({
    before: asText(chunk.TargetContent) ?? "",
    after: asText(chunk.ReplacementContent ?? chunk.CodeContent) ?? "",
  }));
}

function diffIn(args: JsonObject): string | undefined {
  return replacementsIn(args).map(({ before, after }) => diffOf(before, after)).join("\n") || undefined;
}
