import { readText, statOf } from "../../core/files.ts";
import { asArray, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { basename, dirname, portable } from "../../core/paths.ts";
import { differencesFrom } from "../shared/conflict_copies.ts";
import { readRecords } from "../shared/records.ts";
import { sideObject } from "../shared/side_files.ts";
import type { Reading } from "../source.ts";
import { dirOfProject, metaOf } from "./layout.ts";
import { recordsInText } from "./text_transcript.ts";
import { ToolCalls } from "./tool_calls.ts";

/** What the button under a plan sends, after the plan's title if it has one. */
const PLAN_APPROVAL = /Implement the plan as specified, it is attached for your reference\.[^]*/;

export async function readFile(reading: Reading): Promise<void> {
  const { entry, facts, home } = reading;
  if (entry.role === "meta") return readMeta(reading);
  const meta = metaOf(home, entry.session ?? "");
  facts.subagent = basename(dirname(entry.path)) === "subagents" || meta.isSubagent === true;
  // With a meta.json, the directory comes as a label and follows that file.
  facts.dir = asText(meta.cwd) ? undefined : dirOfProject(entry.path.replace(/\/agent-transcripts\/.*/s, ""));
  const cwd = facts.dir ?? asText(meta.cwd);

  facts.stray = entry.companions !== undefined;
  const difference = await differencesFrom(entry.companions?.[0], reading);
  const name = basename(entry.companions?.[0] ?? entry.path);
  const tools = new ToolCalls(reading, cwd);

  // Only prompts have a time, and in older releases nothing has.
  let time = statOf(entry.path)?.mtime?.getTime() ?? 0;
  let count = 0;
  const record = (found: JsonObject): void => {
    const { content } = asObject(found.message);
    const blocks = typeof content === "string" ? [{ text: content }] : asArray(content).map(asObject);
    const text = blocks.flatMap((block) => asText(block.text) ?? []).join("\n");
    const key = `cursor ${name} ${count}${difference(count++, found)}`;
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
  if (entry.path.endsWith(".txt")) recordsInText(readText(entry.path) ?? "").forEach(record);
  else await readRecords(reading, { routine: /"role":"system"/, record });
  // Cursor writes the whole file anew.
  reading.offset = 0;
}

function readMeta({ entry, emit }: Reading): void {
  const { title, cwd } = sideObject(entry.path);
  const dir = portable(asText(cwd) ?? "") || undefined;
  emit({
    kind: "label",
    session: basename(dirname(entry.path)),
    dir,
    title: title === "New Agent" ? undefined : asText(title),
  });
}

/** Text in other tags is context that Cursor added. */
function typedText(text: string): string | undefined {
  const query = /<user_query>([^]*)<\/user_query>/.exec(text)?.[1];
  const typed = query ?? (text.trimStart().startsWith("<") ? undefined : text);
  return typed?.replace(PLAN_APPROVAL, "").trim();
}

/** From `<timestamp>Sunday, Aug 2, 2026, 3:51 AM (UTC-7)</timestamp>`. */
function timeIn(text: string): number | undefined {
  const [, local, sign = "+", hours = "0", minutes = "00"] =
    /<timestamp>([^<(]{1,60})\(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)/.exec(text) ?? [];
  return asTime(local && `${local} GMT${sign}${hours.padStart(2, "0")}${minutes}`);
}
