import { statOf } from "../../core/files.ts";
import { asArray, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { absolute, basename, dirname, portable } from "../../core/paths.ts";
import { readRecords } from "../shared/records.ts";
import { sideObject } from "../shared/side_files.ts";
import type { Reading } from "../source.ts";
import { dirOfProject, metaOf } from "./layout.ts";

const EDIT_TOOLS = new Set<unknown>(["Write", "StrReplace"]);

export async function readFile(reading: Reading): Promise<void> {
  const { entry, facts, home } = reading;
  if (entry.role === "meta") return readMeta(reading);
  const meta = metaOf(home, entry.session ?? "");
  facts.subagent = basename(dirname(entry.path)) === "subagents" || meta.isSubagent === true;
  // With a meta.json, the directory comes as a label and follows that file.
  facts.dir = asText(meta.cwd) ? undefined : dirOfProject(entry.path.replace(/\/agent-transcripts\/.*/s, ""));
  const cwd = facts.dir ?? asText(meta.cwd);

  // Only prompts have a time, and in older releases nothing has.
  let time = statOf(entry.path)?.mtime?.getTime() ?? 0;
  let count = 0;
  await readRecords(reading, {
    routine: /"role":"system"/,
    record({ role, message }): void {
      const { content } = asObject(message);
      const blocks = typeof content === "string" ? [{ text: content }] : asArray(content).map(asObject);
      const text = blocks.flatMap((block) => asText(block.text) ?? []).join("\n");
      const key = `cursor ${basename(entry.path)} ${count++}`;
      if (role === "user") {
        time = timeIn(text) ?? time;
        const prompt = typedText(text);
        if (prompt && !facts.subagent) reading.emit({ kind: "prompt", time, key, text: prompt });
      } else if (role === "assistant") {
        const reply = text.replaceAll("[REDACTED]", "").trim();
        if (reply) reading.emit({ kind: "reply", time, key, text: reply, bySubagent: facts.subagent });
        for (const [nth, block] of blocks.entries()) emitTool(reading, block, { time, key: `${key} ${nth}` }, cwd);
      }
    },
  });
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
  return (query ?? (text.trimStart().startsWith("<") ? undefined : text))?.trim();
}

/** From `<timestamp>Sunday, Aug 2, 2026, 3:51 AM (UTC-7)</timestamp>`. */
function timeIn(text: string): number | undefined {
  const [, local, sign = "+", hours = "0", minutes = "00"] =
    /<timestamp>([^<(]{1,60})\(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)/.exec(text) ?? [];
  return asTime(local && `${local} GMT${sign}${hours.padStart(2, "0")}${minutes}`);
}

/** Transcripts hold calls but not their results. */
function emitTool(
  { facts, emit }: Reading,
  block: JsonObject,
  stamp: { time: number; key: string },
  dir?: string,
): void {
  const input = asObject(block.input);
  const command = asText(input.command);
  const path = asText(input.path);
  if (block.name === "Shell" && command) {
    const cwd = asText(input.working_directory) ?? dir;
    const by = facts.subagent ? "subagent" : "agent";
    emit({
      kind: "command",
      ...stamp,
      call: "",
      command,
      cwd: cwd && absolute(cwd, dir ?? "/"),
      by,
      status: "unknown",
    });
  } else if (EDIT_TOOLS.has(block.name) && path) emit({ kind: "edit", ...stamp, path: absolute(path, dir ?? "/") });
}
