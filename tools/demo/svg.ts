import { displayWidth } from "../../lib/cli/view/width.ts";

const CELL = { width: 8.4, height: 19, baseline: 14 };
const MARGIN = 18;
const BACKGROUND = "#16181d";
const FOREGROUND = "#d7dae0";
const BASIC = ["#3b4048", "#ef7a82", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", FOREGROUND];
const FONTS = "ui-monospace,SFMono-Regular,Menlo,Consolas,'DejaVu Sans Mono',monospace";

interface Style {
  colour?: string;
  background?: string;
  bold?: boolean;
  dim?: boolean;
  inverse?: boolean;
}

/** One of a terminal's 256 colours. */
function colourOf(number: number): string {
  if (number < 16) return BASIC[number % 8];
  const cube = [36, 6, 1].map((step) => Math.floor((number - 16) / step) % 6).map((level) => level && 55 + level * 40);
  return `rgb(${number < 232 ? cube : Array(3).fill(8 + (number - 232) * 10)})`;
}

function restyled(style: Style, codes: number[]): Style {
  for (let code; (code = codes.shift()) !== undefined;) {
    const layer = code >= 40 && code < 50 ? "background" : "colour";
    if (code === 0) style = {};
    else if (code === 1) style.bold = true;
    else if (code === 2) style.dim = true;
    else if (code === 7) style.inverse = true;
    else if (code === 38 || code === 48) style[layer] = colourOf(codes.splice(0, 2)[1]);
    else if (code >= 30 && code < 50) style[layer] = BASIC[code % 10];
  }
  return style;
}

/** Each word is placed and stretched to its cells, so that columns line up in whatever font the reader has. */
function drawRun(text: string, column: number, row: number, style: Style): string[] {
  const x = (before: string): string => (MARGIN + (column + displayWidth(before)) * CELL.width).toFixed(1);
  const width = (part: string): string => (displayWidth(part) * CELL.width).toFixed(1);
  const y = MARGIN + row * CELL.height;
  const [colour, background] = style.inverse ? [BACKGROUND, FOREGROUND] : [style.colour, style.background];
  const look = (colour ? ` fill="${colour}"` : "") + (style.bold ? ' font-weight="bold"' : "") +
    (style.dim ? ' opacity=".6"' : "");
  return [
    ...background
      ? [`<rect x="${x("")}" y="${y}" width="${width(text)}" height="${CELL.height}" fill="${background}"/>`]
      : [],
    ...Array.from(text.matchAll(/[!-~]+(?: [!-~]+)*|[^ -~]+/g), ({ 0: word, index }) => {
      const escaped = word.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
      const place = `x="${x(text.slice(0, index))}" y="${y + CELL.baseline}" textLength="${width(word)}"`;
      return `<text ${place}${look}>${escaped}</text>`;
    }),
  ];
}

/** A picture of a screen that `tmux capture-pane -e` gave. */
export function screenToSvg(screen: string, columns: number, title: string): string {
  const lines = screen.split("\n");
  let style: Style = {};
  const drawn = lines.map((line, row) => {
    let column = 0;
    // deno-lint-ignore no-control-regex
    return line.split(/\x1b\[([\d;]*)m/).flatMap((part, nth) => {
      if (nth % 2 === 1) style = restyled(style, part.split(";").map(Number));
      if (nth % 2 === 1 || part === "") return [];
      const start = column;
      column += displayWidth(part);
      return drawRun(part, start, row, style);
    }).join("");
  });
  const [width, height] = [columns * CELL.width, lines.length * CELL.height].map((size) =>
    Math.ceil(size + 2 * MARGIN)
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    `<title>${title}</title>`,
    `<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}"/>`,
    `<g font-family="${FONTS}" font-size="14" fill="${FOREGROUND}">`,
    ...drawn.filter(Boolean),
    "</g></svg>\n",
  ].join("\n");
}
