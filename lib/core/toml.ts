import { parse } from "@std/toml/parse";
import { isObject, type JsonObject } from "./json.ts";

/** A table's header, or a key with its value. `start` and `end` are those of its lines, without the last line break. */
interface Statement {
  /** All keys from the top of the document. */
  path: string[];
  isHeader: boolean;
  /** Where a key's value begins. */
  valueStart?: number;
  start: number;
  end: number;
}

const TOKEN = /"""(?:[^\\]|\\[^])*?"{3,5}|'''[^]*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\r\n]*|[\w-]+|\n|\S/g;

/** Reads TOML, and adds and removes tables and keys. It leaves every other byte as the user wrote it. */
export class TomlEditor {
  readonly #newline: string;

  constructor(public text: string) {
    this.#newline = text.includes("\r\n") ? "\r\n" : "\n";
  }

  /**
   * The document as an object, in which the tables of a list are merged. Each value is parsed by itself, because
   * `@std/toml` refuses some valid files, such as those with hooks. A value that it refuses stays text.
   */
  values(): JsonObject {
    const top: JsonObject = Object.create(null);
    for (const { path, valueStart, end } of this.#statements()) {
      const keys = valueStart ? path.slice(0, -1) : path;
      const table = keys.reduce((outer, key) => {
        const inner = outer[key];
        return isObject(inner) ? inner : outer[key] = Object.create(null);
      }, top);
      if (valueStart) table[path.at(-1)!] = parsedValue(this.text.slice(valueStart, end));
    }
    return top;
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
      this.#append([`[${path.join(".")}]`]);
    }
    for (const [key, value] of Object.entries(values)) {
      const line = lineOf(key, value);
      const own = this.#statements().filter((each) => startsWith(each.path, path));
      const present = own.find((each) => startsWith(each.path, [...path, key]));
      const { end } = own.findLast((each) => each.path.length === path.length + (each.isHeader ? 0 : 1))!;
      if (present) this.#splice(present.start, present.end, line);
      else this.#splice(end, end, this.#newline + line);
    }
  }

  /** Removes a table with those below it, and the blank line before each. Comments on lines of their own stay. */
  remove(path: string[]): void {
    this.#remove(this.#statements().filter((each) => startsWith(each.path, path)));
  }

  /** The tables that are written as `[[name]]`. Undefined if the name stands for something else. */
  list(name: string): JsonObject[] | undefined {
    const first = this.#statements().find(({ path }) => path[0] === name);
    if (first && !this.#startsItem(first, name) && !this.#isEmptyList(first, name)) return undefined;
    return this.#items(name).map(([, ...keys]) =>
      Object.fromEntries(keys.map(({ path, valueStart, end }) => [
        path.slice(1).join("."),
        valueStart ? parsedValue(this.text.slice(valueStart, end)) : {},
      ]))
    );
  }

  addToList(name: string, values: JsonObject): void {
    // TOML lets nobody add tables to `name = []`.
    this.#remove(this.#statements().filter((each) => this.#isEmptyList(each, name)));
    this.#append([`[[${name}]]`, ...Object.entries(values).map(([key, value]) => lineOf(key, value))]);
  }

  removeFromList(name: string, nth: number): void {
    this.#remove(this.#items(name)[nth]);
  }

  /** The statements of each table in a list. */
  #items(name: string): Statement[][] {
    const items: Statement[][] = [];
    for (const statement of this.#statements().filter(({ path }) => path[0] === name)) {
      if (this.#startsItem(statement, name)) items.push([]);
      items.at(-1)?.push(statement);
    }
    return items;
  }

  #startsItem({ path, start, end }: Statement, name: string): boolean {
    return path.join(".") === name && this.text.slice(start, end).trimStart().startsWith("[[");
  }

  #isEmptyList({ path, valueStart, end }: Statement, name: string): boolean {
    return path.join(".") === name && /^\s*\[\s*\]/.test(this.text.slice(valueStart ?? end, end));
  }

  /** Adds a table at the end, after a blank line. */
  #append(lines: string[]): void {
    const [, body, ending] = /^([^]*?)(\r?\n)?$/.exec(this.text)!;
    const table = lines.join(this.#newline);
    this.text = this.text === "" ? `${table}\n` : body + this.#newline.repeat(2) + table + (ending ?? "");
  }

  #remove(statements: Statement[]): void {
    for (const { isHeader, start, end } of statements.toReversed()) {
      const before = (isHeader ? /(?:\r?\n){1,2}$/ : /\r?\n$/).exec(this.text.slice(Math.max(0, start - 4), start));
      const after = before ? null : /^\r?\n/.exec(this.text.slice(end, end + 2));
      this.#splice(start - (before?.[0].length ?? 0), end + (after?.[0].length ?? 0), "");
    }
  }

  #splice(from: number, to: number, inserted: string): void {
    this.text = this.text.slice(0, from) + inserted + this.text.slice(to);
  }

  /** Throws if the text is plainly not TOML. */
  #statements(): Statement[] {
    const statements: Statement[] = [];
    let [table, depth]: [string[], number] = [[], 0];
    let open: Statement | undefined;
    for (const { 0: token, index } of `${this.text}\n`.matchAll(TOKEN)) {
      if (token === "\n" && depth === 0) {
        const hasValue = open?.valueStart && /^\s*[^\s#]/.test(this.text.slice(open.valueStart, open.end));
        if (open && !open.isHeader && !hasValue) this.#refuse(open.start);
        open = undefined;
      }
      if (token === "\n" || (token[0] === "#" && !open)) continue;
      if (!open) {
        const indent = /[ \t]*$/.exec(this.text.slice(this.text.lastIndexOf("\n", index) + 1, index))![0];
        const isHeader = token === "[";
        if (isHeader) table = [];
        open = { path: isHeader ? table : [...table], isHeader, start: index - indent.length, end: index };
        statements.push(open);
      }
      open.end = index + token.length;
      if (token === "[" || token === "{") depth++;
      else if (token === "]" || token === "}") depth--;
      else if (token === '"' || token === "'") this.#refuse(index);
      else if (token === "=") open.valueStart ??= open.end;
      else if (!open.valueStart && /^[\w"'-]/.test(token)) open.path.push(token.replace(/^["']|["']$/g, ""));
    }
    if (open) this.#refuse(open.start);
    // TOML knows no line break but LF and CRLF.
    if (/\r(?!\n)/.test(this.text)) this.#refuse(this.text.search(/\r(?!\n)/));
    return statements;
  }

  #refuse(at: number): never {
    throw new Error(`see line ${this.text.slice(0, at).split("\n").length}`);
  }
}

function lineOf(key: string, value: unknown): string {
  return `${key} = ${JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "")}`;
}

function parsedValue(text: string): unknown {
  try {
    return parse(`value = ${text}\n`).value;
  } catch {
    return text;
  }
}

function startsWith(path: string[], start: string[]): boolean {
  return start.every((key, at) => path[at] === key);
}
