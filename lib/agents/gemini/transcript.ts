import { asArray, asObject, asText, asTime, type JsonObject } from "../../core/json.ts";
import { absolute, isAbsolute } from "../../core/paths.ts";
import { type CommandResult, commitsIn, mayCommit } from "../events.ts";
import { readDocument } from "../shared/document.ts";
import { readRecords } from "../shared/records.ts";
import { HAS_CONTENT, type Reading } from "../source.ts";
import { dirOfProject, dirWithHash, parsePath } from "./layout.ts";
import { Replay, type Turn } from "./replay.ts";
import { commandByHand, cwdOf, resultOf, SHELL_TOOL, textsOf, typedText } from "./text.ts";

const EDIT_TOOLS = new Set<unknown>(["write_file", "replace"]);
const AWAITING_APPROVAL = new Set<unknown>(["validating", "awaiting_approval"]);

type Stamp = { time: number; key: string; position: number };

export async function readTranscript(reading: Reading): Promise<void> {
  const { entry, facts } = reading;
  const replay = new Replay();
  const isLog = entry.path.endsWith(".jsonl");
  if (isLog) await readRecords(reading, replay);
  else replay.record(await readDocument(reading));
  // Any later line can take back an earlier one.
  reading.offset = 0;
  if (replay.hasUndone) reading.substance = 0;

  const { sessionId, kind, summary, startTime } = replay.header;
  const parent = parsePath(entry.path)?.parent;
  // If not even the id can be found, the start of it in the file's name lets the session be counted and kept.
  const idInName = reading.substance >= HAS_CONTENT ? /-(\w{8})\.jsonl$/.exec(entry.path)?.[1] : undefined;
  facts.session = parent ?? asText(sessionId) ?? facts.session ?? idInName;
  if (!facts.session) return;
  facts.subagent = parent !== undefined || kind === "subagent";
  facts.title = asText(summary);
  facts.began = asTime(startTime);
  facts.dir = directoryOf(reading, replay);
  // Resuming an older, one-document transcript leaves it beside a log that supersedes it.
  const position = isLog ? -1 : 0;
  if (isLog && replay.turns.size > 1) facts.replacesFrom = 0;

  let time = facts.began ?? 0;
  for (const [id, turn] of replay.turns) {
    time = turn.time ?? time;
    const stamp = { time, position, key: `gemini ${position} ${id} ${time}` };
    if (turn.isRecap) continue;
    if (turn.type === "gemini") emitAnswer(reading, turn, stamp);
    else if (turn.type === "user" && !facts.subagent) emitInput(reading, turn, stamp);
  }
}

/** The folder of a kept copy may since have gone to another project, so only the hash can be trusted for those. */
function directoryOf({ entry, home, content }: Reading, { header, turns, workspaces }: Replay): string | undefined {
  const project = parsePath(entry.path)?.project;
  const dir = project && !content ? dirOfProject(home, project) : undefined;
  if (dir) return dir;
  const paths = [...turns.values()].flatMap(({ calls }) => calls).map(({ args }) => asObject(args))
    .flatMap((args) => asText(args.file_path ?? args.absolute_path ?? args.path) ?? []).filter(isAbsolute);
  return dirWithHash(home, asText(header.projectHash) ?? "", [...workspaces, ...paths]);
}

function emitInput({ facts, emit }: Reading, { texts, shown }: Turn, stamp: Stamp): void {
  const text = typedText(shown.length > 0 ? shown : texts);
  if (!text) return;
  const command = commandByHand(text);
  if (command) emit({ kind: "command", ...stamp, call: "", command, cwd: facts.dir, by: "user", status: "unknown" });
  else emit({ kind: "prompt", ...stamp, text });
}

function emitAnswer({ facts, emit }: Reading, { texts, calls }: Turn, stamp: Stamp): void {
  const text = texts.join("").trim();
  if (text) emit({ kind: "reply", ...stamp, text, bySubagent: facts.subagent });
  for (const [nth, call] of calls.entries()) {
    const args = asObject(call.args);
    const command = asText(args.command);
    const path = asText(args.file_path);
    const key = `${stamp.key} ${nth}`;
    if (call.name === SHELL_TOOL && command) {
      const by = facts.subagent ? "subagent" : "agent";
      const run = { call: asText(call.id) ?? "", command, cwd: cwdOf(args, facts.dir), by } as const;
      emit({
        kind: "command",
        ...stamp,
        key,
        ...run,
        background: args.is_background === true,
        ...ending(call, command),
      });
    } else if (EDIT_TOOLS.has(call.name) && path && call.status === "success") {
      emit({ kind: "edit", ...stamp, key, path: absolute(path, facts.dir ?? "/") });
    }
  }
}

function ending({ status, result }: JsonObject, command: string): CommandResult {
  const [response = {}] = asArray([result].flat()).map((part) => asObject(asObject(part).functionResponse).response);
  const { output, error } = asObject(response);
  const text = textsOf(output).join("");
  if (text) {
    return { ...resultOf(text), commits: mayCommit(command) ? commitsIn(text.replace("Output: ", "")) : undefined };
  }
  if (status === "cancelled") {
    return { status: /denied|did not allow|queued/i.test(asText(error) ?? "") ? "refused" : "killed" };
  }
  // A command that ran has output even when it fails. An error means that it was denied or malformed.
  if (status === "error" || AWAITING_APPROVAL.has(status)) return { status: "refused" };
  return { status: status === "success" ? "unknown" : "running" };
}
