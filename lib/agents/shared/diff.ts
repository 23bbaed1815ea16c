const CONTEXT_LINES = 3;
/** Beyond this many pairs of lines, the changed part is shown as removed and added whole. */
const MOST_COMPARISONS = 1_000_000;

/**
 * The change from one text to another, as one hunk of a unified diff. `line` is where both start in their file. Without
 * it, the hunk begins with a bare `@@`.
 */
export function diffOf(before: string, after: string, line?: number): string {
  const [old, changed] = [linesOf(before), linesOf(after)];
  const shorter = Math.min(old.length, changed.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === changed[head]) head++;
  while (tail < shorter - head && old.at(-tail - 1) === changed.at(-tail - 1)) tail++;
  const [skipped, cut] = [Math.max(0, head - CONTEXT_LINES), Math.max(0, tail - CONTEXT_LINES)];
  const range = ({ length }: string[]): string => `${length ? line! + skipped : 0},${length - skipped - cut}`;
  return [
    line === undefined ? "@@" : `@@ -${range(old)} +${range(changed)} @@`,
    ...old.slice(skipped, head).map((text) => ` ${text}`),
    ...changedLines(old.slice(head, old.length - tail), changed.slice(head, changed.length - tail)),
    ...old.slice(old.length - tail, old.length - cut).map((text) => ` ${text}`),
  ].join("\n");
}

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

/** Keeps the longest sequence of lines that both have. */
function changedLines(old: string[], changed: string[]): string[] {
  if (old.length * changed.length > MOST_COMPARISONS) {
    return [...old.map((text) => `-${text}`), ...changed.map((text) => `+${text}`)];
  }
  const shared = Array.from({ length: old.length + 1 }, () => new Uint16Array(changed.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = changed.length - 1; j >= 0; j--) {
      shared[i][j] = old[i] === changed[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const lines = [];
  for (let i = 0, j = 0; i < old.length || j < changed.length;) {
    if (old[i] === changed[j]) {
      lines.push(` ${old[i++]}`);
      j++;
    } else if (j === changed.length || (i < old.length && shared[i + 1][j] >= shared[i][j + 1])) {
      lines.push(`-${old[i++]}`);
    } else lines.push(`+${changed[j++]}`);
  }
  return lines;
}
