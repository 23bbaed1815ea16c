import { messageOf, UserError } from "../core/errors.ts";
import { appendLine, readBytes, statOf, toBytes, toText, writeAtomic } from "../core/files.ts";
import { asText, type JsonObject, parseObject } from "../core/json.ts";
import type { SessionName } from "../core/session.ts";

/**
 * The agent of a row, a job or an audit record. The earlier tools knew only Claude Code, or had another name for it.
 */
export function toolOf({ tool, agent }: JsonObject): string {
  return (asText(tool) ?? asText(agent) ?? "claude").replace(/^claude-code$/, "claude");
}

/**
 * Takes one session's rows out of a JSON-lines file and appends what `replace` makes of them; undefined changes
 * nothing. A session without a `tool` stands for every agent's of that id.
 * Every other line keeps its exact bytes, readable or not. The caller holds the file's lock.
 */
export function replaceRows(
  path: string,
  session: SessionName,
  replace: (rows: JsonObject[]) => JsonObject[] | undefined,
): void {
  const bytes = readBytes(path) ?? new Uint8Array();
  const found = findRows(toText(bytes), session);
  const replacements = replace([...found.values()]);
  if (!replacements || found.size + replacements.length === 0) return;

  const added = replacements.map((row) => JSON.stringify(row)).join("\n");
  if (found.size === 0 && bytes.length > 0) return appendRows(path, added, bytes.length);

  const parts: Uint8Array[] = [];
  let keptTo = bytes.length;
  for (let fromEnd = 0, end = bytes.length, left = found.size; left > 0; fromEnd++) {
    const start = end > 0 ? bytes.lastIndexOf(10, end - 1) + 1 : 0;
    if (found.has(fromEnd)) {
      parts.unshift(bytes.subarray(end + 1, keptTo));
      keptTo = start;
      left--;
    }
    end = start - 1;
  }
  parts.unshift(bytes.subarray(0, keptTo));
  if (!found.has(0) && bytes.length > 0 && bytes.at(-1) !== 10) parts.push(toBytes("\n"));
  if (added) parts.push(toBytes(`${added}\n`));
  writeAtomic(path, parts);
}

/**
 * Appending is far quicker than rewriting the file. If the disk fills up halfway, the part that was written is removed
 * again.
 */
function appendRows(path: string, rows: string, size: number): void {
  try {
    appendLine(path, rows);
  } catch (error) {
    if (statOf(path)?.size !== size) Deno.truncateSync(path, size);
    throw new UserError(`cannot write ${path}, which is unchanged: ${messageOf(error)}`);
  }
}

/**
 * One session's rows in the file's order, each keyed by its line's distance from the end. Other lines are not parsed.
 */
export function findRows(text: string, { tool, id }: SessionName): Map<number, JsonObject> {
  const rows = new Map<number, JsonObject>();
  // JSON writers differ in how they escape anything but these characters.
  const cue = /^[\w-]*/.exec(id)![0];
  const first = text.indexOf(cue);
  if (first < 0) return rows;
  // Rows that are in use are near the end of the file, so there is rarely much to count.
  const lines = text.slice(text.lastIndexOf("\n", first) + 1).split("\n");
  for (const [at, line] of lines.entries()) {
    const row = line.includes(cue) ? parseObject(line.trim()) : undefined;
    if (row?.session_id === id && (!tool || toolOf(row) === tool)) rows.set(lines.length - 1 - at, row);
  }
  return rows;
}
