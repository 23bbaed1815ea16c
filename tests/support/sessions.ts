// Transcripts in the shapes that the real clients write.
import { type Sandbox, toLines } from "./sandbox.ts";

export interface SessionOptions {
  id?: string;
  /** Relative to the sandbox's home unless absolute. It is created. */
  dir?: string;
  home?: string;
  branch?: string;
  /** The time of the first record; each further one comes a second later. */
  time?: number;
  headless?: boolean;
}

const HOUR = 3_600_000;

abstract class Transcript {
  id: string;
  dir: string;
  time: number;
  abstract path: string;

  constructor(readonly box: Sandbox, readonly options: SessionOptions) {
    this.id = options.id ?? crypto.randomUUID();
    this.dir = box.mkdir(options.dir ?? "project");
    this.time = options.time ?? Date.now() - HOUR;
  }

  tick() {
    return new Date(this.time += 1000).toISOString();
  }

  raw(...records: object[]) {
    this.box.append(this.path, toLines(records));
    return this;
  }

  /** A hook payload of this session. */
  payload(event: string, fields: object = {}) {
    return { session_id: this.id, transcript_path: this.path, cwd: this.dir, hook_event_name: event, ...fields };
  }
}

export class ClaudeSession extends Transcript {
  path = this.box.path(
    `${this.options.home ?? ".claude"}/projects/${this.dir.replace(/[^A-Za-z0-9]/g, "-")}/${this.id}.jsonl`,
  );
  hash = this.id.slice(0, 6);
  /** The id of the latest tool call. */
  call = "";

  record(body: object, extra: object = {}) {
    const entrypoint = this.options.headless ? "sdk-cli" : "cli";
    const head = { parentUuid: null, isSidechain: false, ...body, uuid: crypto.randomUUID(), timestamp: this.tick() };
    return {
      ...head,
      entrypoint,
      cwd: this.dir,
      sessionId: this.id,
      gitBranch: this.options.branch ?? "main",
      ...extra,
    };
  }

  user(content: unknown, extra: object = {}) {
    return this.raw(this.record({ type: "user", message: { role: "user", content } }, extra));
  }

  assistant(block: object) {
    const message = { id: "msg_1", type: "message", role: "assistant", content: [block] };
    return this.raw(this.record({ message, type: "assistant" }));
  }

  prompt(text: string) {
    return this.user(text, this.options.headless ? { promptSource: "sdk" } : { origin: { kind: "human" } });
  }

  reply(text: string) {
    return this.assistant({ type: "text", text });
  }

  tool(name: string, input: object, result: { content: string; is_error: boolean }, toolUseResult: unknown) {
    this.call = `toolu_${crypto.randomUUID()}`;
    this.assistant({ type: "tool_use", id: this.call, name, input });
    return this.user([{ tool_use_id: this.call, type: "tool_result", ...result }], { toolUseResult });
  }

  bash(command: string, { exit = 0, output = "", job = "" } = {}) {
    const content = exit ? `Exit code ${exit}\n${output}` : output;
    const details = { stdout: output, ...job && { backgroundTaskId: job, backgroundOutputPath: `/tmp/${job}.output` } };
    return this.tool("Bash", { command }, { content, is_error: exit !== 0 }, exit ? `Error: ${content}` : details);
  }

  edit(file: string) {
    const file_path = file.startsWith("/") ? file : `${this.dir}/${file}`;
    return this.tool("Edit", { file_path }, { content: "updated", is_error: false }, { filePath: file_path });
  }

  /** Makes the session look open, as long as the test runs. */
  open() {
    const file = `${this.options.home ?? ".claude"}/sessions/${Deno.pid}.json`;
    this.box.write(file, JSON.stringify({ pid: Deno.pid, sessionId: this.id }));
    return this;
  }
}

export class CodexSession extends Transcript {
  path = this.box.path(
    `${this.options.home ?? ".codex"}/sessions/2027/01/02/rollout-2027-01-02T12-00-00-${this.id}.jsonl`,
  );
  hash = this.id.slice(-6);
  ordinal = 0;

  line(type: string, payload: object) {
    return this.raw({ timestamp: this.tick(), ordinal: this.ordinal++, type, payload });
  }

  item(item: object) {
    return this.line("event_msg", { type: "item_completed", item: { id: crypto.randomUUID(), ...item } });
  }

  prompt(text: string) {
    return this.item({ type: "UserMessage", content: [{ type: "text", text }] });
  }

  reply(text: string) {
    return this.item({ type: "AgentMessage", content: [{ type: "Text", text }] });
  }

  bash(command: string, { exit = 0, output = "" } = {}) {
    const result = { aggregated_output: output, exit_code: exit };
    return this.item({ type: "CommandExecution", command: ["/bin/bash", "-lc", command], ...result });
  }

  edit(file: string) {
    return this.item({ type: "FileChange", changes: { [`${this.dir}/${file}`]: { type: "update" } } });
  }
}

export function claudeSession(box: Sandbox, options: SessionOptions = {}) {
  return new ClaudeSession(box, options);
}

/** `meta` adds to the first line, for forks and subagents. */
export function codexSession(box: Sandbox, options: SessionOptions = {}, meta: object = {}) {
  const session = new CodexSession(box, options);
  const source = options.headless ? "exec" : "cli";
  const git = { branch: options.branch ?? "main" };
  return session.line("session_meta", {
    id: session.id,
    timestamp: session.tick(),
    cwd: session.dir,
    source,
    git,
    ...meta,
  });
}
