import { fingerprint, fold } from "../core/text.ts";
import { type Section, SECTIONS } from "./plain_text.ts";

export interface Item {
  /** Without its bullet and checkbox. */
  text: string;
  /** Ticked, or struck through as a whole. */
  isClosed: boolean;
}

export type Sections = Record<Section, Item[]>;

const TAG = new RegExp(`(?<!\`)(</?(?:${SECTIONS.join("|")})>)`, "i");
const BULLET = /^\s*(?:[-*+]|\d{1,3}[.)])(?:\s+|$)/;
const NOTHING = /^[(_*]*(?:none|n\/a|nothing|없음|-*)[.)_*]*$/i;

/** What older logs call their sections. The first that fits counts. */
const HEADINGS: [Section, RegExp][] = [
  ["todos", /to[- ]?do|next|remaining|할 ?일|다음/i],
  ["blockers", /block|블로커|막힌/i],
  ["open", /\bopen\b|question|unresolved|미결|미해결|질문/i],
  ["pivots", /pivot|direction|방향|전환/i],
  ["decisions", /decision|decided|결정/i],
  ["files", /\bfiles?\b|파일/i],
  ["done", /\bdone\b|\bdid\b|complete|accomplish|progress|한 ?일|작업|완료/i],
];

export function emptySections(): Sections {
  return { done: [], plan: [], decisions: [], pivots: [], open: [], blockers: [], todos: [], files: [] };
}

/** An item from its text, which may begin with a checkbox. */
export function itemOf(source: string): Item {
  const [, box, text] = /^(?:\[([ xX])\](?: +|$))?(.*)$/s.exec(source.trim())!;
  // What follows a struck text is a remark on it, unless an arrow gives its replacement.
  const struck = /^~~(.+?)~~(?!\s*(?:→|-+>|=>))/s.exec(text)?.[1];
  return { text: struck ?? text, isClosed: struck !== undefined || /x/i.test(box ?? "") };
}

export function isSameText(a: string, b: string): boolean {
  return comparable(a) === comparable(b);
}

export function comparable(text: string): string {
  return fold(text).replace(/\.$/, "");
}

/** A short hash by which the front matter refers to a text without revealing it. */
export function markOf(text: string): string {
  return fingerprint(comparable(text)).toString(36);
}

/** Reads tagged sections, also unclosed or on one line, and the headings of older logs. */
export function parseBody(body: string): Sections {
  const texts = new Map<Section, string[]>(SECTIONS.map((section) => [section, []]));
  let section: Section | undefined;
  let isTagged = false;
  let depth = 0;
  for (const [at, part] of body.split(TAG).entries()) {
    if (at % 2 === 1) {
      isTagged = !part.startsWith("</");
      section = isTagged ? part.slice(1, -1).toLowerCase() as Section : undefined;
      continue;
    }
    let continues = false;
    for (const line of part.split("\n")) {
      const [, level, title] = /^(#{1,6}) (.*)/s.exec(line) ?? [];
      if (level && !isTagged && (!section || level.length <= depth)) {
        section = /^Session \d/.test(title) ? undefined : HEADINGS.find(([, words]) => words.test(title))?.[0];
        depth = level.length;
      }
      const isText = !level && !/^\s*(?:$|```|---)/.test(line);
      const items = section && isText ? texts.get(section)! : undefined;
      if (items && continues && /^\s/.test(line) && !BULLET.test(line)) items.push(`${items.pop()} ${line.trim()}`);
      else items?.push(line.replace(BULLET, ""));
      continues = items !== undefined;
    }
  }
  const sections = emptySections();
  for (const [name, items] of texts) sections[name] = items.map(itemOf).filter(({ text }) => !NOTHING.test(text));
  return sections;
}

function formatItem(section: Section, { text, isClosed }: Item): string {
  return section === "todos" ? `- [${isClosed ? "x" : " "}] ${text}\n` : isClosed ? `- ~~${text}~~\n` : `- ${text}\n`;
}

export function formatBody(sections: Sections): string {
  return SECTIONS.filter((name) => sections[name].length > 0 || name === "done" || name === "todos")
    .map((name) => `\n<${name}>\n${sections[name].map((item) => formatItem(name, item)).join("")}</${name}>\n`)
    .join("");
}

/** The body with what is new under `### Update CLOCK`, and with finished items struck through. Nothing is removed. */
export function extendBody(body: string, added: Sections, clock: string): string {
  const present = parseBody(body);
  for (const name of SECTIONS) {
    const news = added[name].filter((item) => {
      const earlier = present[name].findLast(({ text }) => isSameText(text, item.text));
      if (!earlier || earlier.isClosed || !item.isClosed) return earlier?.isClosed !== item.isClosed;
      const before = body;
      body = strike(body, name, earlier.text);
      return body === before;
    });
    if (news.length === 0) continue;
    const update = `### Update ${clock}\n${news.map((item) => formatItem(name, item)).join("")}`;
    const end = body.lastIndexOf(`</${name}>`);
    body = end < 0
      ? `${body.trimEnd()}\n\n<${name}>\n${update}</${name}>\n`
      : `${body.slice(0, end).trimEnd()}\n${update}${body.slice(end)}`;
  }
  return body;
}

function strike(body: string, section: Section, text: string): string {
  const start = body.indexOf(`<${section}>`);
  const end = body.indexOf(`</${section}>`, start);
  if (start < 0 || end < 0) return body;
  const lines = body.slice(start, end).split("\n").map((line) => {
    const isIt = itemOf(line.replace(`<${section}>`, "").replace(BULLET, "")).text === text;
    const at = line.lastIndexOf(text);
    return isIt && line.trimEnd().endsWith(text) ? `${line.slice(0, at).replace("[ ]", "[x]")}~~${text}~~` : line;
  });
  return body.slice(0, start) + lines.join("\n") + body.slice(end);
}

/** The body without the items for which `goes` returns true. */
export function withoutItems(body: string, goes: (text: string) => boolean): string {
  return body.split("\n").filter((line) => !BULLET.test(line) || !goes(itemOf(line.replace(BULLET, "")).text))
    .join("\n");
}

/** The texts of the items that are still open. A later item closes or reopens an earlier one with the same text. */
export function standing(items: Item[]): string[] {
  const latest = new Map(items.map((item) => [comparable(item.text), item]));
  return [...latest.values()].filter(({ isClosed }) => !isClosed).map(({ text }) => text);
}
