// A transcript is one JSON document, which Cline writes anew after each message. Compaction leaves it whole.
import { asInteger, asObject, asText, asTime } from "../../core/json.ts";
import { dirname, portable } from "../../core/paths.ts";
import { sideObjectOf } from "../shared/side_files.ts";
import { HAS_CONTENT, type Reading } from "../source.ts";
import { Conversation } from "./conversation.ts";
import { readMessages } from "./document.ts";
import { MANIFEST, MESSAGES, sessionFile } from "./home.ts";
import { isSubagentFile } from "./layout.ts";
import { nameIn } from "./manifest.ts";

const WORKING_DIRECTORY = /^<env>\n(?:.*\n){0,8}?\d\. Working Directory: (.+)$/m;

export async function readTranscript(reading: Reading): Promise<void> {
  const { entry, facts, home, content } = reading;
  const id = facts.session ?? "";
  facts.subagent = isSubagentFile(entry.path, id) || undefined;
  const { messages, instructions } = await readMessages(reading);
  const manifest = await sideObjectOf(reading, `${dirname(entry.path)}/${id}${MANIFEST}`);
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
