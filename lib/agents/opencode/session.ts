import { asArray, asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { absolute, portable } from "../../core/paths.ts";
import { type Actor, type CommandResult, commitsIn, exited, mayCommit } from "../events.ts";
import { readDocument } from "../shared/document.ts";
import { HAS_CONTENT, type Reading } from "../source.ts";
import { exportSession } from "./database.ts";
import { databaseOf } from "./layout.ts";

const PLACEHOLDER_TITLE = /^New session - \d{4}-/;
const RUN_BY_USER = "The following tool was executed by the user";

/** Reads a session from the database, or from a kept copy of its export. */
export async function readSession(reading: Reading): Promise<void> {
  const { entry, facts, content } = reading;
  const session = await (content ? readDocument(reading) : exportSession(databaseOf(entry.path), entry.session!));
  const info = asObject(session.info);
  const title = asText(info.title);
  facts.dir = portable(asText(info.directory) ?? "") || undefined;
  facts.title = PLACEHOLDER_TITLE.test(title ?? "") ? undefined : title;
  facts.began = asInteger(asObject(info.time).created);
  // `opencode run` has nobody to ask, and leaves that in the session's rules.
  facts.headless = asArray(info.permission).map(asObject)
    .some(({ permission, action }) => permission === "question" && action === "deny");
  emitMessages(reading, session, "agent");
}

function emitMessages(reading: Reading, session: JsonObject, actor: Actor): void {
  const { facts, emit } = reading;
  const undoneFrom = asText(asObject(asObject(session.info).revert).messageID);
  let by = actor;
  let prompts = 0;
  for (const message of asArray(session.messages).map(asObject)) {
    const info = asObject(message.info);
    if (undoneFrom && info.id === undoneFrom) break;
    const parts = asArray(message.parts).map(asObject);
    const unknown = parts.filter(({ type, text }) => text && type !== "text" && type !== "reasoning");
    reading.substance += unknown.length * HAS_CONTENT / 2;
    const time = asInteger(asObject(info.time).created) ?? facts.began ?? 0;
    const text = parts.filter(({ type, synthetic, ignored }) => type === "text" && !synthetic && !ignored)
      .flatMap((part) => asText(part.text) ?? []).join("\n").trim();
    // A fork gives its copies new ids, but keeps their times.
    const key = `opencode ${time} ${text}`;
    if (info.role === "user") {
      by = parts.some(({ text, synthetic }) => synthetic && text === RUN_BY_USER) ? "user" : actor;
      if (!text || actor !== "agent") continue;
      const typed = facts.headless ? unquoted(text) : text;
      // The rules stay when a person takes over a scripted run, but the quotes stop.
      if (prompts++ > 0 && typed === text) facts.headless = false;
      emit({ kind: "prompt", time, key, text: typed });
    } else if (info.summary !== true) {
      if (text) emit({ kind: "reply", time, key, text, bySubagent: actor === "subagent" });
      const cwd = portable(asText(asObject(info.path).cwd) ?? facts.dir ?? "/");
      for (const part of parts) if (part.type === "tool") emitTool(reading, part, { time, cwd, by });
    }
  }
  for (const subagent of asArray(session.subagents)) emitMessages(reading, asObject(subagent), "subagent");
}

/** `opencode run` puts quotes around each argument that has a space. */
function unquoted(text: string): string {
  return text.replace(
    /(?<=^| )"((?:\\"|[^"])*)"(?=\s|$)/g,
    (quoted, inner: string) => inner.includes(" ") ? inner.replaceAll('\\"', '"') : quoted,
  );
}

function emitTool({ emit }: Reading, part: JsonObject, message: { time: number; cwd: string; by: Actor }): void {
  const state = asObject(part.state);
  const input = asObject(state.input);
  const call = asText(part.callID) ?? "";
  const time = asInteger(asObject(state.time).start) ?? message.time;
  const key = `opencode ${time} ${call}`;
  const command = asText(input.command);
  if (part.tool === "bash" && command) {
    const cwd = absolute(asText(input.workdir) ?? ".", message.cwd);
    const commits = mayCommit(command) ? commitsIn(asText(state.output) ?? "") : undefined;
    emit({ kind: "command", time, key, call, command, cwd, by: message.by, commits, ...ending(state) });
  } else if (
    state.status === "completed" && ["edit", "multiedit", "write", "apply_patch"].includes(String(part.tool))
  ) {
    const files = [input, ...asArray(asObject(state.metadata).files).map(asObject)];
    for (const path of files.flatMap((file) => asText(file.filePath) ?? [])) {
      emit({ kind: "edit", time, key: key + path, path: absolute(path, message.cwd) });
    }
  }
}

function ending({ status, metadata, error }: JsonObject): CommandResult {
  const { exit } = asObject(metadata);
  const code = asInteger(exit);
  if (code !== undefined) return exited(code);
  // The code is null after a timeout or an interruption, and absent for the user's own commands.
  if (status === "completed") return { status: exit === null ? "killed" : "unknown" };
  if (status !== "error") return { status: "running" };
  const cause = asText(error) ?? "";
  const neverRan = /rejected permission|specified a rule|invalid arguments/.test(cause);
  return { status: neverRan ? "refused" : /abort/i.test(cause) ? "killed" : "failed" };
}
