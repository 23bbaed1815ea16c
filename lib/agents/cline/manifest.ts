// Cline describes each session twice: in a manifest beside its transcript, and in a row of `db/sessions.db`.
import { statOf, writeAtomic } from "../../core/files.ts";
import { asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import type { Session } from "../../core/session.ts";
import { oneLine } from "../../core/text.ts";
import { withDatabase } from "../shared/database.ts";
import { sideObject } from "../shared/side_files.ts";
import type { Reading } from "../source.ts";
import { COMPACTION, MANIFEST, MESSAGES, sessionFile } from "./home.ts";
import { withoutMarkup } from "./typed_text.ts";

/** Cline cuts a title at 120 characters, and may then trim it. */
const LEAST_CUT_TITLE = 100;

/** The title, if the user gave it. Cline's own is the start of the prompt, or for a fork, that of its origin. */
export function nameIn(prompt: unknown, { title, fork }: JsonObject): string | undefined {
  const name = asText(title);
  if (!name || (fork && name.endsWith(" (fork)"))) return undefined;
  const typed = withoutMarkup(asText(prompt) ?? "");
  const isDerived = name === typed.split("\n", 1)[0].trim() ||
    (name.length >= LEAST_CUT_TITLE && oneLine(typed).startsWith(oneLine(name)));
  return isDerived ? undefined : name;
}

/** A rename changes no transcript. One look at the database tells of all renames, which spares watching each manifest. */
export async function readNames({ entry, emit }: Reading): Promise<void> {
  if (!statOf(entry.path)) return;
  const sql = `SELECT session_id, substr(prompt, 1, 1000) prompt, json_object('title', metadata_json ->> 'title',
    'fork', metadata_json ->> '$.fork.forkedAt') metadata FROM sessions WHERE NOT is_subagent AND json_valid(metadata_json)`;
  const rows = await withDatabase(entry.path, (snapshot) => snapshot.has("sessions") ? snapshot.query(sql) : []);
  for (const { session_id, prompt, metadata } of rows) {
    const name = nameIn(prompt, asObject(parseObject(String(metadata))));
    if (name) emit({ kind: "label", session: String(session_id), name });
  }
}

/**
 * A manifest names its files by absolute paths. If those are from another machine or home, Cline opens the session
 * empty and then writes that over its transcript.
 */
export function pointManifestHere({ home, id }: Session): void {
  const [path, compaction] = [MANIFEST, COMPACTION].map((ending) => sessionFile(home, id, ending));
  const manifest = sideObject(path);
  const here = {
    session_id: id,
    messages_path: sessionFile(home, id, MESSAGES),
    compaction_path: manifest.compaction_path && statOf(compaction) ? compaction : undefined,
  };
  if (!manifest.session_id || Object.entries(here).every(([field, value]) => manifest[field] === value)) return;
  writeAtomic(path, `${JSON.stringify({ ...manifest, ...here }, null, 2)}\n`, "keep");
}
