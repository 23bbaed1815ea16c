// Flat YAML, as in the head of a handoff log. Models wrote the earlier logs by hand, so this reads what they meant
// rather than what YAML allows.

/** Each key with the text that follows its colon, indented lines included. */
export type FrontMatter = Map<string, string>;

const KEY = /^([A-Za-z_][\w-]*) *:(.*)$/s;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'`;
const INLINE_ITEM = new RegExp(String.raw`\s*(?:(?:${QUOTED})(?=\s*(?:,|$))|(?:\[[^[\]]*\]|[^,])+)`, "g");
const WHOLLY_QUOTED = new RegExp(`^(${QUOTED})(?: +#.*)?$`);

/** Splits a log, whose lines end in LF. A missing closing line ends the front matter at the first heading or tag. */
export function splitFrontMatter(text: string): { fields: FrontMatter; body: string } {
  const opening = /^\s*(?:```\w*\n)?--- *\n/.exec(text);
  if (!opening) return { fields: new Map(), body: text };
  const lines = text.slice(opening[0].length).split("\n");
  const end = lines.findIndex((line) => /^(?:--- *$|#+ Session|## |<\w+>)/.test(line));
  const fields = fieldsIn(lines.splice(0, end < 0 ? lines.length : end));
  if (lines[0]?.startsWith("---")) lines.shift();
  return { fields, body: lines.join("\n") };
}

export function fieldsIn(lines: string[]): FrontMatter {
  const fields: FrontMatter = new Map();
  let key = "";
  for (const line of lines) {
    const found = KEY.exec(line);
    if (found) fields.set(key = found[1].toLowerCase(), found[2]);
    else fields.set(key, `${fields.get(key) ?? ""}\n${line}`);
  }
  return fields;
}

function linesOf(raw: string = ""): string[] {
  return raw.split("\n").map((line) => line.trim()).filter((line, at) => line && !(at > 0 && line.startsWith("#")));
}

function unquoted(text: string): string {
  const quoted = WHOLLY_QUOTED.exec(text)?.[1];
  if (!quoted) return text;
  if (quoted.startsWith("'")) return quoted.slice(1, -1).replaceAll("''", "'");
  try {
    return JSON.parse(quoted);
  } catch {
    return quoted.slice(1, -1);
  }
}

export function textOf(raw: string | undefined): string {
  return unquoted(linesOf(raw?.replace(/^ *[|>][+-]? *\n/, "")).join(" "));
}

/** Reads a list in block style, in brackets, or as bare words with commas. */
export function listOf(raw: string | undefined): string[] {
  const lines = linesOf(raw);
  const inline = lines.join(" ").replace(/\] +#[^\]]*$/, "]");
  const items = lines[0]?.startsWith("- ")
    ? `\n${lines.join("\n")}`.split("\n- ").map((item) => item.replaceAll("\n", " "))
    : inline.replace(/^\[(.*)\]$/s, "$1").match(INLINE_ITEM) ?? [];
  return items.map((item) => unquoted(item.trim())).filter((item) => item && item !== "null");
}

/** Valid YAML for any value: JSON is YAML, and only harmless words go without quotes. */
export function yamlValue(value: string | string[]): string {
  if (Array.isArray(value)) return ` [${value.map((item) => JSON.stringify(item)).join(", ")}]`;
  const isWord = /^[A-Za-z][\w.-]*$/.test(value) && !/^(?:true|false|null|yes|no|on|off|y|n)$/i.test(value);
  return ` ${isWord ? value : JSON.stringify(value)}`;
}

export function formatFrontMatter(fields: FrontMatter): string {
  const lines = [...fields].map(([key, raw]) => key ? `${key}:${raw.trimEnd()}` : raw.replace(/^\n/, "").trimEnd());
  return `---\n${lines.filter(Boolean).join("\n")}\n---\n`;
}
