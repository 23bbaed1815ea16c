// How the picker's screen is laid out, and how text must be painted for fzf.
import { forTerminal } from "../view/terminal.ts";

const PREVIEW_PERCENT = 45;
/** A narrower preview goes below the list. */
const LEAST_PREVIEW_WIDTH = 64;
/** fzf's pointer before each row, and its scrollbar. */
const MARGINS = 3;

export const PREVIEW_WINDOW: string =
  `right,${PREVIEW_PERCENT}%,border-left,nohidden,nowrap,<${LEAST_PREVIEW_WIDTH}(down,50%,border-top)`;

/** The room for a row in a terminal of this width. */
export function listWidth(columns: number): number {
  const preview = Math.floor(columns * PREVIEW_PERCENT / 100);
  return columns - MARGINS - (preview < LEAST_PREVIEW_WIDTH ? 0 : preview);
}

/** Renders in colour. fzf 0.38 ignores the code that ends bold and dim, so all styles are reset there instead. */
export function forFzf(render: () => string): string {
  return forTerminal(render).replaceAll("\x1b[22m", "\x1b[0m");
}
