import { readText, statOf } from "../../core/files.ts";
import { asArray, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { basename, dirname, portable } from "../../core/paths.ts";
import { differencesFrom } from "../shared/conflict_copies.ts";
import { readRecords } from "../shared/records.ts";
import { sideObject } from "../shared/side_files.ts";
import type { Reading } from "../source.ts";
import { readChatStore } from "./chat_store.ts";
import { dirOfProject, hasTranscript, metaOf } from "./layout.ts";
import { recordsInText } from "./text_transcript.ts";
import { ToolCalls } from "./tool_calls.ts";

type KeyOf = (nth: number, record: JsonObject) => string;

const UNTITLED = "New Agent";
/** What Cursor asks in the user's name when a background task has ended. */
const FOLLOW_UP = /^\s*(?:Briefly inform the user about the task result|Perform any necessary follow-up actions)[^]*/;
/** What the button under a plan sends, after the plan's title if it has one. */
const PLAN_APPROVAL = /Implement the plan as specified, it is attached for your reference\.[^]*/;

export async function readFile(reading: Reading): Promise<void> {
  const { entry, facts, home } = reading;
  if (entry.role === "meta") return readMeta(reading);
  if (entry.role === "store") return readStore(reading);
  const meta = metaOf(home, entry.session ?? "");
  facts.subagent = basename(dirname(entry.path)) === "subagents" || meta.isSubagent === true;
  // With a meta.json, the directory comes as a label and follows that file.
  facts.dir = asText(meta.cwd) ? undefined : dirOfProject(entry.path.replace(/\/agent-transcripts\/.*/s, ""));
  const original = entry.companions?.[0];
  facts.stray = original !== undefined;
  const difference = await differencesFrom(original, reading);
  const keyOf: KeyOf = (nth, found) => `cursor ${basename(original ?? entry.path)} ${nth}${difference(nth, found)}`;
  const record = messageReader(reading, facts.dir ?? asText(meta.cwd), keyOf);
  if (entry.path.endsWith(".txt")) recordsInText(readText(entry.path) ?? "").forEach(record);
  else await readRecords(reading, { routine: /"role":"system"/, record });
  // Cursor writes the whole file anew.
  reading.offset = 0;
}

/** The store is read only for a chat that has no transcript. */
async function readStore(reading: Reading): Promise<void> {
  const { entry, facts, home } = reading;
  const id = basename(dirname(entry.path));
  if (!statOf(entry.path)?.size || statOf(`${dirname(entry.path)}/meta.json`) || hasTranscript(home, id)) return;
  const { title, dir, began, records } = await readChatStore(entry.path);
  Object.assign(facts, {
    session: id,
    title: title === UNTITLED ? undefined : title,
    dir: dir && portable(dir),
    began,
  });
  records.forEach(messageReader(reading, facts.dir, (nth) => `cursor store ${id} ${nth}`));
}

/** Gives a function that takes the messages of one chat in order. */
function messageReader(reading: Reading, cwd: string | undefined, keyOf: KeyOf): (record: JsonObject) => void {
  const { entry, facts } = reading;
  const tools = new ToolCalls(reading, cwd);

  // Only prompts have a time, and in older releases nothing has.
  let time = statOf(entry.path)?.mtime?.getTime() ?? 0;
  let count = 0;
  return (found) => {
    const { content } = asObject(found.message);
    const blocks = typeof content === "string" ? [{ text: content }] : asArray(content).map(asObject);
    const text = blocks.flatMap((block) => asText(block.text) ?? []).join("\n");
    const key = keyOf(count++, found);
    if (found.role === "user") {
      time = timeIn(text) ?? time;
      if (PLAN_APPROVAL.test(text)) facts.approvedPlan = tools.planTime;
      const prompt = typedText(text);
      if (prompt && !facts.subagent) reading.emit({ kind: "prompt", time, key, text: prompt });
    } else if (found.role === "assistant") {
      const reply = text.replaceAll("[REDACTED]", "").trim();
      if (reply) reading.emit({ kind: "reply", time, key, text: reply, bySubagent: facts.subagent });
      blocks.forEach((block, nth) => tools.add(block, { time, key: `${key} ${nth}` }));
    }
  };
}

function readMeta({ entry, emit }: Reading): void {
  const { title, cwd } = sideObject(entry.path);
  const dir = portable(asText(cwd) ?? "") || undefined;
  emit({
    kind: "label",
    session: basename(dirname(entry.path)),
    dir,
    title: title === UNTITLED ? undefined : asText(title),
  });
}

/** Text in other tags is context that Cursor added. */
function typedText(text: string): string | undefined {
  const query = /<user_query>([^]*)<\/user_query>/.exec(text)?.[1];
  const typed = query ?? (text.trimStart().startsWith("<") ? undefined : text);
  return typed?.replace(PLAN_APPROVAL, "").replace(FOLLOW_UP, "").trim();
}

/** From `<timestamp>Sunday, Aug 2, 2026, 3:51 AM (UTC-7)</timestamp>`. */
function timeIn(text: string): number | undefined {
  const [, local, sign = "+", hours = "0", minutes = "00"] =
    /<timestamp>([^<(]{1,60})\(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)/.exec(text) ?? [];
  return asTime(local && `${local} GMT${sign}${hours.padStart(2, "0")}${minutes}`);
}
