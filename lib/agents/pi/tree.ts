// Each entry names its parent, and the conversation is the way from the file's last entry back to the root. `/tree`
// goes on from any earlier entry, even one on a branch that was left, so what is undone can come to stand again.
import type { Undo } from "../events.ts";

export interface TreeState {
  /** How many entries the file has. An entry's position is its number, from 1. */
  size: number;
  leaf?: string;
}

const ROOT = 0;

export class Tree {
  /** An entry of this pass does not follow the one before it. */
  hasBranched: boolean = false;
  readonly #positions = new Map<string, number>();
  /** By position, the parents that are not simply the entry before. */
  readonly #jumps = new Map<number, number>();

  constructor(private readonly state: TreeState) {}

  /** Gives the entry's position. The first format has neither ids nor branches. */
  add(id: string | undefined, parentId: unknown): number {
    const position = ++this.state.size;
    if (!id) return position;
    if (position > 1 && parentId !== this.state.leaf) {
      this.hasBranched = true;
      // A parent that a damaged line has lost must not undo all that came before.
      const parent = parentId === null ? ROOT : this.#positions.get(String(parentId));
      if (parent !== undefined) this.#jumps.set(position, parent);
    }
    this.#positions.set(id, position);
    this.state.leaf = id;
    return position;
  }

  /** The stretches that are off the way to the last entry. It must have been given the file from its start. */
  abandoned(): Required<Omit<Undo, "isRedo">>[] {
    const stretches = [];
    for (let position = this.state.size; position > ROOT;) {
      const parent = this.#jumps.get(position) ?? position - 1;
      if (parent + 1 < position) stretches.push({ kind: "undo" as const, from: parent + 1, until: position });
      position = parent;
    }
    return stretches;
  }
}
