/** A stretch of text in one style. */
export interface Run {
  text: string;
  styles: Style[];
}

export type Style = "bold" | "italic" | "struck" | "code" | "link" | "address";

/** Stars, underscores or tildes that may begin an emphasis, and the index of the run that holds them until then. */
interface Opener {
  marks: string;
  run: number;
}

/** An escape, code, a link or image, an address in brackets or bare, or marks of emphasis. Each has a limited length. */
const TOKEN = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /(?<!`)(?<ticks>`{1,8})(?!`)(?<code>[^]{1,2000}?)(?<!`)\k<ticks>(?!`)/,
    /(?<![\w\]])!?\[(?<label>[^[\]\n]{0,500})\]\((?<target>(?:[^\s()]|\([^\s()]{0,200}\)){1,2000})(?: "[^"\n]{0,200}")?\)/,
    /<(?<bracketed>https?:\/\/[^\s<>]{1,2000})>/,
    /(?<bare>https?:\/\/[^\s<>`*]{0,2000}[\w/=#-])/,
    /(?<marks>\*+|_+|~+)/,
  ].map((part) => part.source).join("|"),
  "g",
);
const STYLES_OF_MARKS: Record<string, Style[] | undefined> = {
  "*": ["italic"],
  "_": ["italic"],
  "**": ["bold"],
  "__": ["bold"],
  "***": ["bold", "italic"],
  "___": ["bold", "italic"],
  "~~": ["struck"],
};
const MOST_OPENERS = 8;

/** Splits a paragraph into styled runs. A link's address is always shown, so that no label can hide it. */
export function parseInline(text: string): Run[] {
  const runs: Run[] = [];
  const openers: Opener[] = [];
  const add = (text: string, ...styles: Style[]): void => void runs.push({ text, styles });
  let done = 0;
  for (const { 0: token, index, groups } of text.matchAll(TOKEN)) {
    const { escaped, code, label, target, bracketed, bare, marks } = groups!;
    add(text.slice(done, index));
    done = index + token.length;
    if (escaped) add(escaped);
    else if (code) add(code.replace(/^ (.*\S.*) $/s, "$1"), "code");
    else if (marks) addMarks(runs, openers, marks, { before: text[index - 1] ?? " ", after: text[done] ?? " " });
    else if (label && label !== target) {
      for (const run of parseInline(label)) add(run.text, ...run.styles, "link");
      add(` (${target})`, "address");
    } else add(target ?? bracketed ?? bare, "link");
  }
  add(text.slice(done));
  return runs.filter((run) => run.text);
}

/** Closes any emphasis that these marks end. The remaining marks stay as text, unless later ones close them in turn. */
function addMarks(runs: Run[], openers: Opener[], marks: string, beside: { before: string; after: string }): void {
  // Names such as snake_case and products such as 2*3*4 are far more common than emphasis within a word.
  const joins = (char: string): boolean =>
    marks[0] === "_" ? /[^\s!-/:-@[-^`{-~]/.test(char) : /[A-Za-z0-9]/.test(char);
  const isDouble = marks[0] !== "_" && marks.length > 1;
  const mayClose = /\S/.test(beside.before) && (isDouble || !joins(beside.after));
  const mayOpen = /\S/.test(beside.after) && (isDouble || !joins(beside.before));
  while (mayClose && marks) {
    const nth = openers.findLastIndex((opener) => opener.marks.startsWith(marks) || marks.startsWith(opener.marks));
    const opener = openers[nth];
    // One star within a bold text begins an emphasis of its own.
    if (!opener || opener.marks.length + marks.length === 3) break;
    const used = marks.slice(0, opener.marks.length);
    const styles = STYLES_OF_MARKS[used];
    if (!styles || isName(runs, opener)) break;
    for (const run of runs.slice(opener.run + 1)) run.styles = [...new Set([...run.styles, ...styles])];
    opener.marks = runs[opener.run].text = opener.marks.slice(used.length);
    openers.length = opener.marks ? nth + 1 : nth;
    marks = marks.slice(used.length);
  }
  const isInPath = beside.before === "/" || /[./]/.test(beside.after) && marks === "*" || beside.after === "/";
  if (mayOpen && !isInPath && STYLES_OF_MARKS[marks] && openers.length < MOST_OPENERS) {
    openers.push({ marks, run: runs.length });
  }
  runs.push({ text: marks, styles: [] });
}

/** True for Python's __init__ and its like. */
function isName(runs: Run[], { marks, run }: Opener): boolean {
  return marks === "__" && runs.length === run + 2 && /^[a-z]+$/.test(runs[run + 1].text);
}
