/** Keys and array positions from the top of a document. */
export type JsonPath = (string | number)[];

interface Node {
  key?: string;
  /** Where the member starts, with its key. */
  start: number;
  /** Where its value starts. */
  open: number;
  end: number;
  children: Node[];
}

const TOKEN = /"(?:[^"\\]|\\.)*"|\/\/.*|\/\*[^]*?\*\/|[{}[\]]|[^\s{}[\],:"/]+/g;

/** Edits valid JSON, with or without comments, and leaves every other byte as the user wrote it. */
export class JsonEditor {
  readonly #newline: string;
  /** Empty for a document on one line. */
  readonly #indent: string;

  constructor(public text: string) {
    const root = this.#node([]);
    this.#newline = text.includes("\r\n") ? "\r\n" : "\n";
    this.#indent = root.children.length === 0 ? "  " : this.#indentAt(root.children[0].start) ?? "";
  }

  /** Adds a last element to an array, or with `key`, a last member to an object. */
  append(path: JsonPath, value: unknown, key?: string): void {
    const container = this.#node(path);
    const last = container.children.at(-1);
    const outer = /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf("\n", container.open) + 1))![0];
    const margin = last ? this.#indentAt(last.start) : this.#indent ? outer + this.#indent : undefined;
    const lineBreak = margin === undefined ? "" : this.#newline + margin;
    const label = key === undefined ? "" : `${JSON.stringify(key)}:${lineBreak && " "}`;
    const member = lineBreak + label +
      JSON.stringify(value, null, lineBreak && this.#indent).replaceAll("\n", lineBreak);
    if (last) return this.#splice(last.end, last.end, `,${member}`);
    const inside = this.text.slice(container.open + 1, container.end - 1);
    const rest = inside.trim() ? inside : lineBreak && this.#newline + outer;
    this.#splice(container.open + 1, container.end - 1, member + rest);
  }

  remove(path: JsonPath): void {
    const container = this.#node(path.slice(0, -1));
    const node = childOf(container, path.at(-1)!);
    const previous = container.children[container.children.indexOf(node) - 1];
    const next = container.children[container.children.indexOf(node) + 1];
    const [from, to] = previous
      ? [previous.end, node.end]
      : next
      ? [node.start, next.start]
      : [container.open + 1, container.end - 1];
    const between = this.text.slice(from, node.start) + this.text.slice(node.end, to);
    if (!between.includes("/")) return this.#splice(from, to, "");
    // Comments stay where they are, so only the member, its comma and the space before it go.
    const withoutComma = (text: string): string =>
      text.replace(/\/\/.*|\/\*[^]*?\*\/|,/g, (part) => part === "," ? "" : part);
    const [before, after] = [this.text.slice(from, node.start), this.text.slice(node.end, to)].map(withoutComma);
    const lead = before.trimEnd();
    const needsBreak = /\/\/.*$/.test(lead) && !/^[ \t]*[\r\n]/.test(after + this.text.slice(to));
    this.#splice(from, to, (needsBreak ? before : lead) + after);
  }

  #splice(from: number, to: number, inserted: string): void {
    this.text = this.text.slice(0, from) + inserted + this.text.slice(to);
  }

  /** The white space before a member that starts its line. */
  #indentAt(at: number): string | undefined {
    return /^\n([ \t]*)$/.exec(this.text.slice(Math.max(0, this.text.lastIndexOf("\n", at)), at))?.[1];
  }

  #node(path: JsonPath): Node {
    const top: Node = { start: 0, open: -1, end: 0, children: [] };
    const open = [top];
    let label: { key: string; start: number } | undefined;
    for (const { 0: token, index } of this.text.matchAll(TOKEN)) {
      const parent = open.at(-1)!;
      if (token[0] === "/") continue;
      if (token === "}" || token === "]") open.pop()!.end = index + 1;
      else if (this.text[parent.open] === "{" && !label) label = { key: JSON.parse(token), start: index };
      else {
        const node = { start: index, ...label, open: index, end: index + token.length, children: [] };
        label = undefined;
        parent.children.push(node);
        if (token === "{" || token === "[") open.push(node);
      }
    }
    return path.reduce(childOf, top.children[0]);
  }
}

/** Of repeated keys, the last counts, as in JSON.parse. */
function childOf(node: Node, step: string | number): Node {
  return typeof step === "number" ? node.children[step] : node.children.findLast(({ key }) => key === step)!;
}
