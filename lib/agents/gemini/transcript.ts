import { asInteger, asText, asTime, isObject } from "../../core/json.ts";
import { basename, isAbsolute } from "../../core/paths.ts";
import { Spool } from "../../core/spool.ts";
import { readDocument } from "../shared/document.ts";
import { readRecords } from "../shared/records.ts";
import { isOnWindows } from "../shared/tool_texts.ts";
import { HAS_CONTENT, type Reading } from "../source.ts";
import { dirOfProject, dirWithHash, isNameOf, parsePath } from "./layout.ts";
import { Replay, type Turn } from "./replay.ts";
import { commandByHand } from "./shell.ts";
import { typedText } from "./text.ts";
import { type Stamp, ToolCalls } from "./tool_calls.ts";

/** What the client writes in the model's role, so that the roles keep alternating. */
const FILLERS = new Set([
  "Got it. Thanks for the context!",
  "Binary content received. Proceeding with analysis.",
  "[The previous response was interrupted before it completed.]",
]);

export async function readTranscript(reading: Reading): Promise<void> {
  using spool = new Spool();
  const { entry, facts } = reading;
  const replay = new Replay(spool, reading.wantsDetails);
  const isLog = entry.path.endsWith(".jsonl");
  if (isLog) await readRecords(reading, replay);
  else replay.record(await readDocument(reading));
  // Any later line can take back an earlier one.
  reading.offset = 0;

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
  facts.stray = !facts.subagent && !isNameOf(basename(entry.keptFor?.path ?? entry.path), facts.session);
  emitTurns(reading, replay, isLog ? "gemini -1" : "gemini 0");
}

function emitTurns(reading: Reading, { turns, spool }: Replay, keyStart: string): void {
  const { facts, emit } = reading;
  const tools = new ToolCalls(reading, spool);
  let time = facts.began ?? 0;
  let position = 0;
  for (const [id, turn] of turns) {
    time = turn.time ?? time;
    const stamp = { time, position: position++, key: `${keyStart} ${id} ${time}`, undone: turn.undone };
    // Unlike the other keys, this one is the same in a document and in the log that was made from it.
    emitModelCall(reading, turn, { ...stamp, key: `gemini ${id} ${time}` });
    if (turn.isRecap) continue;
    const texts = [...spool.texts(turn.texts)];
    if (turn.type === "user" && !facts.subagent) emitInput(reading, turn.shown.length > 0 ? turn.shown : texts, stamp);
    if (turn.type !== "gemini") continue;
    const text = texts.join("").trim();
    if (text && !FILLERS.has(text)) emit({ kind: "reply", ...stamp, text, bySubagent: facts.subagent });
    turn.calls.forEach((call, nth) => tools.add(call, { ...stamp, key: `${stamp.key} ${nth}` }));
  }
}

/**
 * The project folder of a kept copy may belong to another project by now, so for a kept copy only the directory's hash
 * is trusted.
 */
function directoryOf({ entry, home, content }: Reading, { header, turns, workspaces }: Replay): string | undefined {
  const project = parsePath(entry.path)?.project;
  const dir = project && !content ? dirOfProject(home, project) : undefined;
  if (dir) return dir;
  const paths = [...turns.values()].flatMap(({ calls }) => calls)
    .flatMap(({ args }) => asText(args.file_path ?? args.absolute_path ?? args.path) ?? []).filter(isAbsolute);
  return dirWithHash(home, asText(header.projectHash) ?? "", [...workspaces, ...paths]);
}

function emitInput({ facts, emit }: Reading, texts: string[], stamp: Stamp): void {
  const text = typedText(texts);
  if (!text) return;
  const run = commandByHand(text);
  if (!run) return emit({ kind: "prompt", ...stamp, text });
  emit({ kind: "command", ...stamp, ...run, call: "", cwd: facts.dir, by: "user", notPosix: isOnWindows(facts.dir) });
}

/** Gemini counts cached tokens as input too, and thoughts apart from the output. */
function emitModelCall({ emit }: Reading, { model = "", tokens }: Turn, stamp: Stamp): void {
  if (!isObject(tokens)) return;
  const count = (name: string): number => asInteger(tokens[name]) ?? 0;
  emit({
    kind: "call",
    ...stamp,
    model,
    input: Math.max(0, count("input") - count("cached")) + count("tool"),
    output: count("output") + count("thoughts"),
    cacheRead: count("cached"),
  });
}
