// A transcript is one JSON document, which Cline writes anew after each message. Compaction leaves it whole.
import { asArray, asInteger, asObject, asText, asTime, type JsonObject, parseObject } from "../../core/json.ts";
import { dirname, portable } from "../../core/paths.ts";
import type { Message, SessionEvent } from "../events.ts";
import { sideObject } from "../shared/side_files.ts";
import { HAS_CONTENT, type Reading } from "../source.ts";
import { readMessages } from "./document.ts";
import { MANIFEST, MESSAGES, sessionFile } from "./home.ts";
import { isSubagentFile } from "./layout.ts";
import { nameIn } from "./manifest.ts";
import { eventsOfCall, type Returned, type Stamp, textOf } from "./tool_calls.ts";
import { modeOf, typedText } from "./typed_text.ts";

const WORKING_DIRECTORY = /^<env>\n(?:.*\n){0,8}?\d\. Working Directory: (.+)$/m;
/** Errors, notices and what hooks have added. */
const OWN_ROLES: unknown[] = ["system", "status", "error"];

export async function readTranscript(reading: Reading): Promise<void> {
  const { entry, facts, home, content } = reading;
  const id = facts.session ?? "";
  facts.subagent = isSubagentFile(entry.path, id) || undefined;
  const { messages, instructions } = await readMessages(reading);
  const manifestFile = `${dirname(entry.path)}/${id}${MANIFEST}`;
  const manifest = content
    ? asObject(parseObject(await reading.keptText?.(manifestFile) ?? ""))
    : sideObject(manifestFile);
  const metadata = asObject(manifest.metadata);
  // The manifest keeps the first directory when a session is resumed in another.
  const dir = WORKING_DIRECTORY.exec(instructions ?? "")?.[1] ?? asText(manifest.cwd);
  facts.dir = dir && portable(dir);
  facts.began = asTime(manifest.started_at);

  const conversation = new Conversation(reading, messages);
  for (const event of conversation.events) reading.emit(event);
  if (messages.some(({ role }) => role !== "user" && role !== "assistant")) reading.substance = HAS_CONTENT;
  if (facts.subagent) return;

  const { branch, url } = asObject(metadata.git);
  const { forkedFromSessionId = metadata.restoredFromSessionId } = asObject(metadata.fork);
  // `/undo` goes on in a new session too, and does not say from which.
  const isCopy = (asInteger(messages[0]?.ts) ?? Infinity) < (facts.began ?? 0);
  const origin = asText(forkedFromSessionId);
  facts.forkedFrom = origin ? [origin] : isCopy ? [] : undefined;
  facts.branch = asText(branch);
  facts.remote = asText(url);
  facts.name = nameIn(manifest.prompt, metadata);
  facts.stray = !content && entry.path !== sessionFile(home, id, MESSAGES);
  // Only the interactive screen resumes, so a second prompt shows that a person took over.
  facts.headless = manifest.interactive === false && conversation.modes.length <= 1;
}

/** The events of a list of messages. */
class Conversation {
  readonly events: SessionEvent[] = [];
  /** The mode of each prompt that began a turn. */
  readonly modes: string[] = [];
  readonly #results = new Map<unknown, Returned[]>();
  /** The reply that ended the last turn in plan mode. */
  #plan?: Message;

  constructor(private readonly reading: Reading, messages: JsonObject[]) {
    let time = reading.facts.began ?? 0;
    const stamps = messages.map(({ id, ts }, nth): Stamp => {
      time = asInteger(ts) ?? time;
      return {
        time,
        key: `${asText(id) ?? `${reading.facts.session} ${reading.facts.subagent ? reading.entry.path : ""} ${nth}`} ${
          asInteger(ts)
        }`,
      };
    });
    messages.forEach((message, nth) => this.#noteResults(message, stamps[nth]));
    messages.forEach((message, nth) => this.#add(message, stamps[nth]));
  }

  /** Some providers number their calls anew in each reply, so an id may have several results. */
  #noteResults(message: JsonObject, { time }: Stamp): void {
    for (const block of blocksOf(message, "tool_result")) {
      const results = this.#results.get(block.tool_use_id) ?? [];
      this.#results.set(block.tool_use_id, results);
      results.push({ block, time });
    }
  }

  #add(message: JsonObject, stamp: Stamp): void {
    const { displayOnly, displayRole } = asObject(message.metadata);
    if (displayOnly || OWN_ROLES.includes(displayRole)) return;
    if (message.role === "assistant") this.#assistant(message, stamp);
    else if (message.role === "user" && !this.reading.facts.subagent) this.#user(message, stamp);
  }

  #user(message: JsonObject, stamp: Stamp): void {
    const words = textOf(message.content);
    const mode = modeOf(words);
    const isWithinTurn = asObject(message.metadata).userRunSpan === 0;
    // Reminders have no markup. Neither has the history with which an imported session begins.
    if (!mode && (!words || isWithinTurn || this.modes.length > 0)) return;
    if (mode && !isWithinTurn) this.modes.push(mode);
    // Going from plan mode to act mode is how a user accepts a plan.
    if (mode && mode !== "plan") this.#acceptPlan();
    const text = typedText(words) || blocksOf(message, "image").map(() => "[Image]").join(" ");
    if (text) this.events.push({ kind: "prompt", ...stamp, text });
  }

  #acceptPlan(): void {
    if (!this.#plan) return;
    this.#plan.form = "plan";
    this.reading.facts.approvedPlan = this.#plan.time;
    this.#plan = undefined;
  }

  #assistant(message: JsonObject, stamp: Stamp): void {
    const [text, calls] = [textOf(message.content), blocksOf(message, "tool_use")];
    if (message.metrics) this.events.push(modelCall(message, stamp));
    if (text) {
      const reply: Message = { kind: "reply", ...stamp, text, bySubagent: this.reading.facts.subagent };
      this.events.push(reply);
      if (this.modes.at(-1) === "plan" && calls.length === 0) this.#plan = reply;
    }
    calls.forEach((call, nth) => {
      const returned = this.#results.get(call.id)?.shift();
      this.events.push(...eventsOfCall(call, { ...stamp, key: `${stamp.key} ${nth}` }, returned, this.reading));
    });
  }
}

function blocksOf({ content }: JsonObject, wanted: string): JsonObject[] {
  return asArray(content).map(asObject).filter(({ type }) => type === wanted);
}

/** `inputTokens` includes those that were read from the cache or written to it. */
function modelCall({ metrics, modelInfo, modelId }: JsonObject, stamp: Stamp): SessionEvent {
  const [total, output, cacheRead, cacheWrite] = ["input", "output", "cacheRead", "cacheWrite"]
    .map((name) => asInteger(asObject(metrics)[`${name}Tokens`]));
  const input = total && Math.max(0, total - (cacheRead ?? 0) - (cacheWrite ?? 0));
  const model = asText(asObject(modelInfo).id) ?? asText(modelId) ?? "";
  return { kind: "call", ...stamp, model, input, output, cacheRead, cacheWrite };
}
