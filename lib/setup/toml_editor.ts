import type { JsonObject } from "../core/json.ts";

/** A table's header, or a key with its value. `start` and `end` are those of its lines, without the last line break. */
interface Statement {
  /** All keys from the top of the document. */
  path: string[];
  isHeader: boolean;
  start: number;
  end: number;
}

const TOKEN = /"""(?:[^\\]|\\[^])*?"{3,5}|'''[^]*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\r\n]*|[\w-]+|\n|\S/g;

/** Adds and removes the tables and keys of valid TOML, and leaves every other byte as the user wrote it. */
export class TomlEditor {
  readonly #newline: string;

  constructor(public text: string) {
    this.#newline = text.includes("\r\n") ? "\r\n" : "\n";
  }

  /** Whether the table is written as `name = { … }`, which TOML lets nobody add to. */
  isInline(path: string[]): boolean {
    return this.#statements().some((each) => !each.isHeader && startsWith(path, each.path));
  }

  /** Sets these keys of a table, which goes to the end of the file if it is new. The values are texts or their lists. */
  set(path: string[], values: JsonObject): void {
    if (
      !this.#statements().some((each) =>
        each.isHeader && each.path.length === path.length && startsWith(each.path, path)
      )
    ) {
      const [, body, ending] = /^([^]*?)(\r?\n)?$/.exec(this.text)!;
      const header = `[${path.join(".")}]`;
      this.text = this.text === "" ? `${header}\n` : body + this.#newline.repeat(2) + header + (ending ?? "");
    }
    for (const [key, value] of Object.entries(values)) {
      const line = `${key} = ${JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "")}`;
      const own = this.#statements().filter((each) => startsWith(each.path, path));
      const present = own.find((each) => startsWith(each.path, [...path, key]));
      const { end } = own.findLast((each) => each.path.length === path.length + (each.isHeader ? 0 : 1))!;
      if (present) this.#splice(present.start, present.end, line);
      else this.#splice(end, end, this.#newline + line);
    }
  }

  /** Removes a table with those below it, and the blank line before each. Comments on lines of their own stay. */
  remove(path: string[]): void {
    for (const { isHeader, start, end } of this.#statements().filter((each) => startsWith(each.path, path)).reverse()) {
      const before = (isHeader ? /(?:\r?\n){1,2}$/ : /\r?\n$/).exec(this.text.slice(Math.max(0, start - 4), start));
      const after = before ? null : /^\r?\n/.exec(this.text.slice(end, end + 2));
      this.#splice(start - (before?.[0].length ?? 0), end + (after?.[0].length ?? 0), "");
    }
  }

  #splice(from: number, to: number, inserted: string): void {
    this.text = this.text.slice(0, from) + inserted + this.text.slice(to);
  }

  #statements(): Statement[] {
    const statements: Statement[] = [];
    let [table, depth, isInKey]: [string[], number, boolean] = [[], 0, false];
    let open: Statement | undefined;
    for (const { 0: token, index } of this.text.matchAll(TOKEN)) {
      if (token === "\n" && depth === 0) open = undefined;
      if (token === "\n" || (token[0] === "#" && !open)) continue;
      if (!open) {
        const [isHeader, indent] = [token === "[", /[ \t]*$/.exec(this.text.slice(Math.max(0, index - 80), index))![0]];
        if (isHeader) table = [];
        open = { path: isHeader ? table : [...table], isHeader, start: index - indent.length, end: index };
        statements.push(open);
        isInKey = true;
      }
      open.end = index + token.length;
      if (token === "[" || token === "{") depth++;
      else if (token === "]" || token === "}") depth--;
      else if (token === "=") isInKey = false;
      else if (isInKey && /^[\w"'-]/.test(token)) open.path.push(token.replace(/^["']|["']$/g, ""));
    }
    return statements;
  }
}

function startsWith(path: string[], start: string[]): boolean {
  return start.every((key, at) => path[at] === key);
}
