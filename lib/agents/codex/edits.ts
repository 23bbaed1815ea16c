import { asText, type JsonObject } from "../../core/json.ts";
import { changesInPatch, type FileChange } from "../shared/patch.ts";
import type { Reading } from "../source.ts";
import { reportedChanges } from "./patches.ts";
import type { Place } from "./place.ts";
import { pathFrom } from "./shell_calls.ts";
import type { Thread } from "./thread.ts";

/** A patch that the model has sent. It counts once Codex says that it applied. */
interface Proposal {
  call: string;
  changes: FileChange[];
  cwd?: string;
}

/** Emits the edits of each patch once, from Codex's report of it if there is one, or else from the model's call. */
export class EditTracker {
  readonly #proposals: Proposal[];

  constructor(private readonly reading: Reading, private readonly thread: Thread) {
    this.#proposals = (reading.state.patches ??= []) as Proposal[];
  }

  awaits(call: string): boolean {
    return this.#proposals.some((proposal) => proposal.call === call);
  }

  /** `text` is a patch, or a command that passes one to `apply_patch`, perhaps after a `cd`. */
  propose(call: string, text: string, workdir: string | undefined, place: Place): void {
    const base = workdir ? pathFrom(workdir, place.cwd) : place.cwd;
    const folder = /^\s*cd\s+(["']?)([^\n&;]+?)\1\s*&&/.exec(text)?.[2];
    const changes = changesInPatch(text, this.reading.wantsDetails);
    this.#proposals.push({ call, changes, cwd: folder ? pathFrom(folder, base) : base });
  }

  /** Emits a call's proposed patches if they were applied, and forgets them either way. */
  settle(call: string, hasApplied: boolean, place: Place): void {
    for (const { changes, cwd } of this.#take((proposal) => proposal.call === call)) {
      if (hasApplied) this.#emit(call, changes, { ...place, cwd });
    }
  }

  /**
   * Handles Codex's report of a patch. If it comes from a script, its id is new, and it replaces the script's
   * proposals.
   */
  reported(item: JsonObject, place: Place): void {
    const id = asText(item.id ?? item.call_id) ?? "";
    const hasApplied = item.status !== "failed" && item.status !== "declined" && item.success !== false;
    if (!item.changes) return this.settle(id, hasApplied, place);
    const isOwnCall = this.awaits(id);
    this.#take(({ call }) => isOwnCall ? call === id : call.includes("#"));
    if (hasApplied) this.#emit(id, reportedChanges(item.changes, this.reading.wantsDetails), place);
  }

  turnEnded(): void {
    this.#proposals.length = 0;
  }

  #take(isMeant: (proposal: Proposal) => boolean): Proposal[] {
    const taken = this.#proposals.filter(isMeant);
    for (const proposal of taken) this.#proposals.splice(this.#proposals.indexOf(proposal), 1);
    return taken;
  }

  #emit(call: string, changes: FileChange[], { time, position, cwd }: Place): void {
    for (const { file, diff } of changes) {
      const path = pathFrom(file, cwd);
      this.reading.emit({ kind: "edit", time, position, key: this.thread.keyOf(call) + path, path, diff });
    }
  }
}
