// Each line is a record with a `uuid`. A fork copies its parent's records with their ids, which are the events' keys.
import { statOf } from "../../core/files.ts";
import { asArray, asInteger, asObject, asText, asTime, type JsonObject, parseObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import type { PlacedStamp } from "../events.ts";
import type { Line } from "../shared/line.ts";
import { readRecords } from "../shared/records.ts";
import { sideText } from "../shared/side_files.ts";
import type { Reading } from "../source.ts";
import { parsePath, projectOf, type SessionFile } from "./layout.ts";
import { Rewinds } from "./rewinds.ts";
import { ToolCalls } from "./tool_calls.ts";
import { textsOf, typedText } from "./typed_text.ts";

const ROUTINE = /"type":"system"/;
/** Large records that say nothing about the conversation. */
const UNUSED =
  /"subtype":"(?:ui_telemetry|chat_compression|(?:attribution|permission_context|memory_catalog)_snapshot)"/;
/** Other messages in the user's role are the client's own, such as a timer's prompt or a goal's next step. */
const TYPED: unknown[] = [undefined, "mid_turn_user_message", "realtime_message", "agent_mention"];
/** Only an interactive session has these records. */
const ATTENDED: unknown[] = ["file_history_snapshot", "session_source", "rewind"];

interface State {
  time?: number;
  prompts?: number;
  isAttended?: boolean;
  /** The release is recent enough to leave the signs of an attended session. */
  showsAttendance?: boolean;
  /** A slash command whose expansion is the next prompt. */
  invoked?: string;
}

export async function readTranscript(reading: Reading): Promise<void> {
  const path = reading.entry.keptFor?.path ?? reading.entry.path;
  const file = parsePath(path);
  const transcript = new Transcript(reading, file, file?.parent ? await subagentModel(reading, path) : "");
  await readRecords(reading, transcript);
  await transcript.finish();
}

/** A subagent's records do not name their model. */
async function subagentModel({ keptText }: Reading, path: string): Promise<string> {
  const metaFile = path.replace(/\.jsonl$/, ".meta.json");
  const meta = parseObject((keptText ? await keptText(metaFile) : sideText(metaFile)) ?? "");
  return asText(meta?.model ?? asObject(meta?.persistedCliFlags).model) ?? "";
}

class Transcript {
  readonly routine = ROUTINE;
  readonly #state: State;
  readonly #rewinds: Rewinds;
  readonly #tools: ToolCalls;

  constructor(
    private readonly reading: Reading,
    private readonly file: SessionFile | undefined,
    private readonly usualModel: string,
  ) {
    const { facts, state } = reading;
    facts.subagent = file?.parent !== undefined;
    if (file && !facts.subagent && file.name !== `${facts.session}.jsonl`) facts.stray = true;
    this.#state = state;
    this.#rewinds = new Rewinds(reading);
    this.#tools = new ToolCalls(reading, this.#rewinds);
  }

  shortcut(line: Line): boolean {
    const head = line.text(line.start, line.objects[0]);
    const isUnused = head.includes('"type":"tool_result"') ? !this.#tools.awaitsResult : UNUSED.test(head) ||
      (this.#state.isAttended && head.includes('"subtype":"file_history_snapshot"'));
    const uuid = isUnused && /^\{"uuid":"([^"]+)"/.exec(head)?.[1];
    if (!uuid || !line.isOneRecord(['{"uuid"'], true)) return false;
    this.#rewinds.place(uuid);
    return true;
  }

  record(record: JsonObject): void {
    const position = this.#rewinds.place(record.uuid);
    const time = this.#state.time = asTime(record.timestamp) ?? this.#state.time ?? 0;
    const stamp = { time, position, key: asText(record.uuid) ?? `${this.reading.facts.session} ${position}` };
    const cwd = portable(asText(record.cwd) ?? "") || undefined;
    this.#noteFacts(record, time, cwd);
    if (record.type === "user") this.#user(record, stamp);
    else if (record.type === "assistant") this.#assistant(record, stamp, cwd);
    else if (record.type === "tool_result") this.#tools.results(record, stamp);
    else if (record.type === "system") this.#system(record, stamp);
  }

  async finish(): Promise<void> {
    this.#tools.save();
    await this.#rewinds.finish();
    const { facts, entry } = this.reading;
    const { showsAttendance, isAttended, prompts = 0 } = this.#state;
    if (facts.subagent) return;
    // An editor's session may have no other sign than its second prompt.
    facts.headless = Boolean(showsAttendance) && !isAttended && prompts < 2 &&
      !statOf(entry.path.replace(/\.jsonl$/, ".runtime.json"));
  }

  #noteFacts({ gitBranch, forkedFrom }: JsonObject, time: number, cwd: string | undefined): void {
    const { facts } = this.reading;
    facts.began ??= time || undefined;
    facts.branch = asText(gitBranch) ?? facts.branch;
    // `/cd` moves the file, so its folder tells which of the directories is the session's.
    if (cwd && cwd !== facts.dir && (!facts.dir || projectOf(cwd) === this.file?.project)) facts.dir = cwd;
    const origin = asText(asObject(forkedFrom).sessionId);
    if (origin) facts.forkedFrom ??= [origin];
  }

  #user(record: JsonObject, stamp: PlacedStamp): void {
    const { subtype, provenance = "real_user", message, systemPayload } = record;
    if (subtype === "notification") return this.#tools.notified(textsOf(message).join("\n"));
    if (!TYPED.includes(subtype) || provenance !== "real_user" || this.reading.facts.subagent) return;
    const state = this.#state;
    if (subtype === undefined) this.#tools.turnStarted();
    if (record.executionContext) state.showsAttendance = true;
    if (record.daemonPromptId) state.isAttended = true;
    this.#prompt(typedText(asObject(systemPayload).displayText ?? state.invoked, textsOf(message)), stamp);
    state.invoked = undefined;
  }

  #prompt(text: string | undefined, stamp: PlacedStamp): void {
    if (!text) return;
    this.#state.prompts = (this.#state.prompts ?? 0) + 1;
    this.reading.emit({ kind: "prompt", ...stamp, text });
  }

  #assistant({ message, model, usageMetadata }: JsonObject, stamp: PlacedStamp, cwd: string | undefined): void {
    const { emit, facts } = this.reading;
    const text = textsOf(message).join("").trim();
    if (text) emit({ kind: "reply", ...stamp, text, bySubagent: facts.subagent });
    if (usageMetadata) {
      emit({ kind: "call", ...stamp, model: asText(model) ?? this.usualModel, ...tokensIn(usageMetadata) });
    }
    for (const [nth, part] of asArray(asObject(message).parts).entries()) {
      const { functionCall } = asObject(part);
      if (functionCall) this.#tools.call(asObject(functionCall), { ...stamp, key: `${stamp.key} ${nth}` }, cwd);
    }
  }

  #system({ subtype, systemPayload, parentUuid }: JsonObject, stamp: PlacedStamp): void {
    const payload = asObject(systemPayload);
    const { facts } = this.reading;
    if (ATTENDED.includes(subtype)) this.#state.isAttended = true;
    switch (subtype) {
      case "custom_title":
        if (payload.titleSource === "auto") facts.title = asText(payload.customTitle);
        facts.name = payload.titleSource === "auto" ? undefined : asText(payload.customTitle);
        return;
      case "slash_command":
        if (payload.phase === "invocation") {
          this.#state.invoked = payload.sentToModel ? asText(payload.rawCommand) : undefined;
        }
        return;
      case "goal_state": {
        const objective = asText(asObject(asObject(payload.snapshot).goal).objective);
        const isNew = ["create", "replace", "edit"].includes(String(payload.cause));
        return this.#prompt(isNew && objective ? `/goal ${objective}` : undefined, stamp);
      }
      case "rewind":
        return this.#rewinds.rewound(asText(parentUuid), stamp.position);
    }
  }
}

/** Providers differ in whether the count of the output includes the reasoning. The total always does. */
function tokensIn(usage: unknown): { input?: number; output?: number; cacheRead?: number } {
  const { promptTokenCount, candidatesTokenCount, cachedContentTokenCount, totalTokenCount } = asObject(usage);
  const [prompt, cacheRead] = [asInteger(promptTokenCount), asInteger(cachedContentTokenCount)];
  const rest = prompt ? (asInteger(totalTokenCount) ?? 0) - prompt : 0;
  return {
    input: prompt && Math.max(0, prompt - (cacheRead ?? 0)),
    output: rest > 0 ? rest : asInteger(candidatesTokenCount),
    cacheRead,
  };
}
