import { asObject, asText, type JsonObject } from "../../core/json.ts";
import type { Reading } from "../source.ts";
import type { CallOutput } from "./call_output.ts";
import type { CommandTracker } from "./commands.ts";
import type { EditTracker } from "./edits.ts";
import { holdsPatch, isOnlyPatch } from "./patches.ts";
import type { Place } from "./place.ts";
import type { ScriptCall } from "./script_calls.ts";
import { isResult, outputsFor, parseScriptOutput } from "./script_output.ts";
import { commandOf, isShellTool, type ShellCall, shellCallOf } from "./shell_calls.ts";

/** A call in a script that returns a command's result. `call` is empty if it is unclear which command that is. */
interface Step {
  call: string;
  /** Set if it starts a command, until its exit code or its process is known. */
  starts?: ShellCall;
  isEmitted?: boolean;
}

interface Script {
  id: string;
  place: Place;
  steps: Step[];
  /** Set if several steps share the script's output: each one's command, or "" where the script computes it. */
  sharers?: string[];
  /** The call whose output will report on the script next: first its own, then each `wait`. */
  awaited?: string;
  cell?: string;
  /** How many of its steps had printed their result before it last yielded. */
  answered: number;
}

interface State {
  /** The latest script, and earlier ones that have not finished. */
  scripts: Script[];
  /**
   * This file records the end of each command. One that only appears in a script therefore did not run, or still runs.
   */
  reportsEnds?: boolean;
}

const MOST_SCRIPTS = 8;
/** Matches the lines that report a commit or a process's end. They are kept even where the output is withheld. */
const NEWS = /^\[[^\]\n]{1,300} [0-9a-f]{7,40}\] |^write_stdin failed: Unknown process/gim;

/** Finds the commands and patches of code-mode scripts, of which older files have no record but the script itself. */
export class ScriptTracker {
  readonly #state: State;

  constructor(
    private readonly reading: Reading,
    private readonly commands: CommandTracker,
    private readonly edits: EditTracker,
  ) {
    this.#state = (reading.state.scripts ??= { scripts: [] }) as State;
  }

  awaits(call: string): boolean {
    return this.#state.scripts.some(({ awaited }) => awaited === call);
  }

  start(id: string, calls: ScriptCall[], place: Place): void {
    const steps: Step[] = [];
    const texts: string[] = [];
    let commands = 0;
    for (const { tool, input } of calls) {
      const starts = isShellTool(tool) ? shellCallOf(asObject(input)) : undefined;
      const call = starts ? `${id}#${commands++}` : "";
      const patch = tool === "apply_patch" ? asText(asObject(input).input ?? input) : undefined;
      if (patch) this.edits.propose(`${id}#`, patch, undefined, place);
      if (starts && holdsPatch(starts.command)) this.edits.propose(`${id}#`, starts.command, starts.workdir, place);
      if (tool === "write_stdin" || isShellTool(tool)) texts.push(starts?.command ?? "");
      if (tool === "write_stdin") steps.push({ call: this.commands.poll(asObject(input)) ?? "" });
      else if (isShellTool(tool)) steps.push(starts && !isOnlyPatch(starts.command) ? { call, starts } : { call: "" });
    }
    const unfinished = this.#state.scripts.filter(({ awaited, cell }) => awaited || cell).slice(-MOST_SCRIPTS);
    const sharers = texts.length > 1 ? texts : undefined;
    this.#state.scripts = [...unfinished, { id, place, steps, sharers, awaited: id, answered: 0 }];
  }

  wait(call: string, { cell_id }: JsonObject): void {
    const script = this.#state.scripts.find(({ cell }) => cell === String(cell_id));
    if (script) script.awaited = call;
  }

  /** `hasOrdinals` is true of files in the current format, which may yet report a command's end. */
  output(call: string, parts: string[], place: Place, hasOrdinals: boolean): void {
    const script = this.#state.scripts.find(({ awaited }) => awaited === call)!;
    const output = parseScriptOutput(parts);
    const steps = script.steps.slice(script.answered);
    script.awaited = undefined;
    script.cell = output.cell;
    if (output.cell) {
      if (hasOrdinals) return;
      for (const step of steps) this.#emit(script, step);
      const results = output.pieces.filter(isResult).slice(0, steps.length);
      results.forEach((result, nth) => this.#report(script, steps[nth], result));
      script.answered += results.length;
      return;
    }
    this.edits.settle(`${script.id}#`, !output.error, place);
    const outputs = outputsFor(steps.length, output);
    const fate = output.isInvalid ? "refused" : output.error?.fate;
    // A refusal ends the script, at the command that asked for approval or else at the first without a result.
    const asking = output.isInvalid ? 0 : steps.findIndex(({ starts }) => starts?.asksApproval);
    const stoppedAt = !fate ? Infinity : asking >= 0 ? asking : Math.min(output.pieces.length, steps.length - 1);
    steps.forEach((step, nth) => {
      const result = nth < stoppedAt ? outputs[nth] : { printed: "", fate: nth > stoppedAt ? "refused" : fate };
      if (result?.process || (!this.#state.reportsEnds && result?.fate !== "refused")) this.#emit(script, step);
      this.#report(script, step, result ?? { printed: "" });
      if (result && (isResult(result) || result.fate)) step.starts = undefined;
    });
  }

  /**
   * Handles a running process that no output has named. It is taken to be the first script command that has not ended.
   */
  running(process: string): void {
    const found = this.#find(() => true);
    if (!found) return;
    const [script, step] = found;
    this.#emit(script, step);
    this.commands.outlived(step.call, process);
    step.starts = undefined;
  }

  /** Handles the record of a command's end. Returns its call if the command was already emitted from a script. */
  executed(item: JsonObject): string | undefined {
    if (item.source === "user_shell") return undefined;
    this.#state.reportsEnds = true;
    if (this.#state.scripts.length === 0) return undefined;
    const command = commandOf(item.command)?.command;
    const step = this.#find(({ starts }) => starts?.command === command)?.[1];
    if (step) step.starts = undefined;
    return step?.isEmitted ? step.call : undefined;
  }

  turnEnded(): void {
    for (const script of this.#state.scripts.splice(0)) {
      if (!script.awaited || this.#state.reportsEnds) continue;
      for (const step of script.steps) this.#emit(script, step);
    }
  }

  /**
   * Passes an output on. A script can print in any order, so the text may come from any of its commands, and is given
   * only if the caller allows the output of them all. The index never does, since `history.filter` may change later.
   */
  #report({ sharers }: Script, { call }: Step, output: CallOutput): void {
    const { wantsDetails, allowsOutputOf } = this.reading;
    if (!sharers || allowsOutputOf?.(sharers)) return this.commands.output(call, output);
    const news = wantsDetails ? undefined : output.printed.match(NEWS);
    this.commands.output(call, { ...output, printed: news?.join("\n") ?? "" });
  }

  #find(isMeant: (step: Step) => boolean): [Script, Step] | undefined {
    for (const script of this.#state.scripts) {
      const step = script.steps.find((each) => each.starts && isMeant(each));
      if (step) return [script, step];
    }
  }

  #emit({ place }: Script, step: Step): void {
    if (!step.starts || step.isEmitted) return;
    step.isEmitted = true;
    this.commands.start(step.call, step.starts, place);
  }
}
