// Rollouts without ordinals, as Codex writes them in its legacy history mode.
import { parseLines, type Sandbox, toLines } from "./sandbox.ts";

export type Record = [type: string, payload: object];

export const newCall = () => `call_${crypto.randomUUID().replaceAll("-", "")}`;
export const event = (type: string, fields: object = {}): Record => ["event_msg", { type, ...fields }];
export const item = (type: string, fields: object): Record => event("item_completed", { item: { type, ...fields } });
export const user = (message: string) => event("user_message", { message });
export const agent = (message = "Done.") => event("agent_message", { message });

/** A message that only the model sees. */
export const told = (text: string): Record => [
  "response_item",
  { type: "message", role: "user", content: [{ type: "input_text", text }] },
];

/** A call with its output. A text as `input` makes it a custom tool's. */
export function tool(name: string, input: object | string, output: unknown, call_id = newCall()): Record[] {
  const [type, given] = typeof input === "string"
    ? ["custom_tool_call", { input }]
    : ["function_call", { arguments: JSON.stringify(input) }];
  return [
    ["response_item", { type, name, ...given, call_id }],
    ["response_item", { type: `${type}_output`, call_id, output }],
  ];
}

export const exits = (code: number, text = "") =>
  `Wall time: 0.1 seconds\nProcess exited with code ${code}\nOutput:\n${text}`;
export const goesOn = (process: number, text = "") => `Process running with session ID ${process}\nOutput:\n${text}`;

/** A code-mode script with what it printed. Objects are printed as JSON. */
export function script(code: string, printed: unknown[] = [], state = "completed") {
  const texts = printed.map((piece) => typeof piece === "string" ? piece : JSON.stringify(piece));
  const header = `Script ${state}\nWall time 0.1 seconds\nOutput:\n`;
  return tool("exec", code, [header, ...texts].map((text) => ({ type: "input_text", text })));
}

export function turn(...records: Record[]): Record[] {
  return [event("task_started", { turn_id: crypto.randomUUID() }), ...records, event("task_complete")];
}

/** Writes a rollout whose records are a millisecond apart. `meta` adds to its first line. */
export function rollout(box: Sandbox, records: Record[], meta: object = {}, began = Date.now() - 3_600_000) {
  const header = {
    id: crypto.randomUUID(),
    timestamp: new Date(began),
    cwd: box.mkdir("shop"),
    source: "cli",
    ...meta,
  };
  const lines = [["session_meta", header], ...records]
    .map(([type, payload], nth) => ({ timestamp: new Date(began + nth), type, payload }));
  const path = box.write(`.codex/sessions/2027/01/02/rollout-2027-01-02T12-00-00-${header.id}.jsonl`, toLines(lines));
  return { id: header.id, path, header, began };
}

/** The entries of `xmarks show --json`. */
export async function shown(box: Sandbox, id: string, ...flags: string[]) {
  return parseLines(await box.ok(["xmarks", "show", "--json", ...flags, id]));
}

/** Each command's exit code and text. */
export async function ran(box: Sandbox) {
  return (await box.json(["xr"])).map((run) => `${run.exit_code} ${run.command}`);
}

/** Each job's status, exit code and text. */
export async function jobs(box: Sandbox) {
  return (await box.json(["xj"])).map((job) => `${job.status} ${job.exit_code} ${job.command}`);
}
