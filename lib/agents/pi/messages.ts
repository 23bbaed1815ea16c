import { asArray, asInteger, asObject, asText, type JsonObject } from "../../core/json.ts";
import { absolute } from "../../core/paths.ts";
import { commitsIn, mayCommit, type PlacedStamp } from "../events.ts";
import { hunksIn } from "../shared/tool_texts.ts";
import type { Reading } from "../source.ts";
import { requestedDiff } from "./edits.ts";
import { answerOf, questionOf, subagentMessages } from "./extension_tools.ts";
import { resultOfCall, resultOfUsers } from "./shell.ts";
import { textOf, typedText } from "./typed_text.ts";

/** A call that awaits its result: a command, or a change of the file at `path`. */
interface Pending {
  call: string;
  mayCommit?: boolean;
  path?: string;
  diff?: string;
}

export interface MessageState {
  cwd?: string;
  model?: string;
  pending: Pending[];
}

const SCRIPT_ERROR_LENGTH = 500;

/** Turns the messages of a session, or those of its subagents, into events. */
export class Messages {
  constructor(
    private readonly reading: Reading,
    private readonly state: MessageState,
    private readonly bySubagent: boolean = false,
  ) {}

  add(message: JsonObject, stamp: PlacedStamp): void {
    switch (message.role) {
      case "system":
        return this.#system(asObject(message.sections));
      case "user":
        return this.#prompt(typedText(message.content), stamp);
      case "assistant":
        return this.#response(message, stamp);
      case "toolResult":
        return this.#result(message, stamp);
      case "bashExecution":
        return this.#usersCommand(message, stamp);
    }
  }

  /** A request that failed is recorded with no tokens, and does not count. */
  modelCall({ usage, model, responseModel }: JsonObject, stamp: PlacedStamp): void {
    const tokens = asObject(usage);
    const [input, output] = [asInteger(tokens.input), asInteger(tokens.output)];
    const [cacheRead, cacheWrite] = [asInteger(tokens.cacheRead), asInteger(tokens.cacheWrite)];
    if (!input && !output && !cacheRead && !cacheWrite) return;
    const name = asText(responseModel) ?? asText(model) ?? this.state.model ?? "";
    this.reading.emit({ kind: "call", ...stamp, model: name, input, output, cacheRead, cacheWrite });
  }

  /** Only the system prompt tells where a session ran after it was moved, or where a fork's earlier turns did. */
  #system({ cwd }: JsonObject): void {
    this.state.cwd = asText(cwd)?.replace(/^<cwd>\n|\n<\/cwd>$/g, "") ?? this.state.cwd;
  }

  #prompt(text: string, stamp: PlacedStamp, form?: "answer"): void {
    if (text && !this.bySubagent) this.reading.emit({ kind: "prompt", ...stamp, text, form });
  }

  #reply(text: string, stamp: PlacedStamp, form?: "question"): void {
    if (text) this.reading.emit({ kind: "reply", ...stamp, text, form, bySubagent: this.bySubagent });
  }

  #response(message: JsonObject, stamp: PlacedStamp): void {
    // Each result comes before the next response, or never.
    for (const { call, path } of this.state.pending.splice(0)) {
      if (!path) this.reading.emit({ kind: "outcome", call, status: "unknown" });
    }
    this.state.model = asText(message.model) ?? this.state.model;
    this.modelCall(message, stamp);
    this.#reply(textOf(message.content).trim(), stamp);
    // The calls of a response that broke off are not carried out.
    if (message.stopReason === "aborted" || message.stopReason === "error") return;
    asArray(message.content).map(asObject).forEach((block, nth) => {
      if (block.type === "toolCall") this.#call(block, within(stamp, nth));
    });
  }

  #call({ id, name, arguments: given }: JsonObject, stamp: PlacedStamp): void {
    const { reading, state: { cwd, pending } } = this;
    const [call, input] = [asText(id) ?? stamp.key, asObject(given)];
    const [command, file] = [asText(input.command), asText(input.path)];
    if ((name === "bash" || name === "powershell") && command) {
      const by = this.bySubagent ? "subagent" : "agent";
      reading.emit({ kind: "command", ...stamp, call, command, cwd, by, status: "running", notPosix: name !== "bash" });
      pending.push({ call, mayCommit: mayCommit(command) });
    } else if ((name === "edit" || name === "write") && file) {
      const diff = reading.wantsDetails ? requestedDiff(input) : undefined;
      pending.push({ call, path: cwd ? absolute(file, cwd) : file, diff });
    } else this.#reply(questionOf(name, input), stamp, "question");
  }

  #result(message: JsonObject, stamp: PlacedStamp): void {
    const details = asObject(message.details);
    // Pi times the calls that it carries out. Older releases time none.
    this.#finish(message, stamp, message.durationMs !== undefined);
    this.modelCall(message, stamp);
    this.#prompt(answerOf(message.toolName, details), stamp, "answer");
    asArray(asObject(message.nestedCalls).calls).map(asObject)
      .forEach((call, nth) => this.#callOfScript(call, within(stamp, nth)));
    const inner = this.bySubagent ? [] : subagentMessages(message.toolName, details);
    if (inner.length === 0) return;
    const subagent = new Messages(this.reading, { cwd: this.state.cwd, pending: [] }, true);
    inner.forEach((each, nth) => subagent.add(each, within(stamp, `subagent ${nth}`)));
  }

  #finish({ toolCallId, content, isError, details }: JsonObject, stamp: PlacedStamp, hasRun: boolean): void {
    const { reading, state: { pending } } = this;
    const at = pending.findIndex(({ call }) => call === toolCallId);
    if (at < 0) return;
    const [{ call, mayCommit, path, diff }] = pending.splice(at, 1);
    if (!path) {
      const result = resultOfCall(textOf(content), isError === true, hasRun);
      const commits = mayCommit ? commitsIn(result.printed ?? "") : undefined;
      reading.emit({ kind: "outcome", call, ...result, commits });
    } else if (isError !== true) {
      const made = reading.wantsDetails ? hunksIn(asObject(details).patch) : undefined;
      reading.emit({ kind: "edit", ...stamp, path, diff: made ?? diff });
    }
  }

  /** Of a call that a `codemode` script made, Pi keeps no output but the start of an error. */
  #callOfScript(call: JsonObject, stamp: PlacedStamp): void {
    this.#call(call, stamp);
    if (call.status === "unfinished") return;
    const wasCut = textOf(call.error).length >= SCRIPT_ERROR_LENGTH;
    this.#finish({ toolCallId: call.id, content: call.error, isError: call.status === "error" }, stamp, wasCut);
  }

  #usersCommand(message: JsonObject, stamp: PlacedStamp): void {
    const command = asText(message.command);
    if (!command) return;
    const result = resultOfUsers(message);
    const commits = mayCommit(command) ? commitsIn(result.printed ?? "") : undefined;
    const { cwd } = this.state;
    this.reading.emit({ kind: "command", ...stamp, call: "", command, cwd, by: "user", ...result, commits });
  }
}

/** The stamp of one of several events in an entry. */
function within(stamp: PlacedStamp, part: number | string): PlacedStamp {
  return { ...stamp, key: `${stamp.key} ${part}` };
}
