// Transcripts hold calls but not their results, so there is no exit code, output or answer to read.
import { asArray, asObject, asText, type JsonObject } from "../../core/json.ts";
import { absolute } from "../../core/paths.ts";
import type { Stamp } from "../events.ts";
import { diffOf } from "../shared/diff.ts";
import { changesInPatch, type FileChange } from "../shared/patch.ts";
import { dialogText, isOnWindows, openTodos } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";

/** Older releases have the names in lower case. */
const SHELL_TOOLS = new Set<unknown>(["Shell", "run_terminal_cmd"]);
const EDIT_TOOLS = new Set<unknown>(["Write", "StrReplace", "Delete", "write", "search_replace", "delete_file"]);

export class ToolCalls {
  /** When the latest plan was proposed. */
  planTime?: number;
  readonly #todos = new Map<unknown, JsonObject>();

  constructor(private readonly reading: Reading, private readonly dir: string | undefined) {}

  add({ name, input: given }: JsonObject, stamp: Stamp): void {
    const { emit } = this.reading;
    const input = asObject(given);
    if (SHELL_TOOLS.has(name)) return this.#command(input, stamp);
    if (name === "TodoWrite" || name === "todo_write") return this.#updateTodos(input);
    if (name === "AskQuestion") {
      const text = dialogText(input.questions);
      if (text) emit({ kind: "reply", ...stamp, text, form: "question" });
    } else if (name === "CreatePlan" || name === "create_plan") {
      const text = asText(input.plan ?? input.overview);
      if (text) emit({ kind: "reply", ...stamp, text, form: "plan" });
      this.planTime = stamp.time;
      if (input.todos) this.#updateTodos(input);
    }
    for (const [nth, { file, diff }] of this.#changes(name, given).entries()) {
      const key = nth === 0 ? stamp.key : `${stamp.key} ${nth}`;
      emit({ kind: "edit", ...stamp, key, path: absolute(file, this.dir ?? "/"), diff });
    }
  }

  #command({ command, working_directory, is_background, block_until_ms }: JsonObject, stamp: Stamp): void {
    if (typeof command !== "string" || !command) return;
    const cwd = asText(working_directory) ?? this.dir;
    this.reading.emit({
      kind: "command",
      ...stamp,
      call: "",
      command,
      cwd: cwd && absolute(cwd, this.dir ?? "/"),
      by: this.reading.facts.subagent ? "subagent" : "agent",
      background: String(is_background) === "true" || String(block_until_ms) === "0",
      notPosix: isOnWindows(this.dir ?? cwd),
      status: "unknown",
    });
  }

  /** With `merge`, a call names only the items and fields that change. */
  #updateTodos({ todos, merge }: JsonObject): void {
    if (merge !== true) this.#todos.clear();
    for (const todo of asArray(todos).map(asObject)) this.#todos.set(todo.id, { ...this.#todos.get(todo.id), ...todo });
    this.reading.facts.todos = openTodos([...this.#todos.values()]);
  }

  #changes(name: unknown, input: unknown): FileChange[] {
    const { wantsDetails } = this.reading;
    const { path, file_path, target_file, contents, old_string, new_string, patch } = asObject(input);
    if (name === "ApplyPatch") return changesInPatch(asText(input) ?? asText(patch) ?? "", wantsDetails);
    const file = asText(path ?? file_path ?? target_file);
    if (!EDIT_TOOLS.has(name) || !file) return [];
    const [before, after] = [asText(old_string) ?? "", asText(new_string ?? contents) ?? ""];
    return [{ file, diff: wantsDetails && before !== after ? diffOf(before, after) : undefined }];
  }
}
