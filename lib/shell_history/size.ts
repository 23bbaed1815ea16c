// How many entries a shell keeps, as far as an rc file tells.
import type { Shell } from "./shell_note.ts";

/** fish has a fixed size, which is ample. */
export const SIZE_VARIABLES: Record<Shell, string[]> = {
  bash: ["HISTSIZE", "HISTFILESIZE"],
  zsh: ["HISTSIZE", "SAVEHIST"],
  fish: [],
};

/** The default sizes of bash itself, macOS, Debian, Fedora and zsh's first-run menu. */
export const STOCK_SIZES: number[] = [500, 1000, 2000];

const BASH_DEFAULT = 500;

/**
 * Finds each assignment of a size in one line, unless it is quoted or only copies the other size. The groups are what
 * precedes the value, and the value.
 */
export function sizeAssignment(shell: Shell): RegExp {
  const name = `(?:${SIZE_VARIABLES[shell].join("|") || "$^"})`;
  return new RegExp(String.raw`(?<!#.*|\balias .*|["'])(\b${name}=)(?!"?\$\{?${name}\b)([^\s;]*)`, "g");
}

/** The values that an rc file gives the sizes. NaN stands for one that is computed, or that means no limit. */
export function sizesIn(shell: Shell, rc: string): number[] {
  return Array.from(
    rc.matchAll(sizeAssignment(shell)),
    ([, , value]) => /^["']?\d+["']?$/.test(value) ? parseInt(value.replace(/["']/, "")) : NaN,
  );
}

/** The smallest size that an rc file sets, or else bash's default. Undefined if it cannot be determined. */
export function sizeSetIn(shell: Shell, rc: string): number | undefined {
  const sizes = sizesIn(shell, rc);
  return (sizes.length > 0 ? Math.min(...sizes) : shell === "bash" && BASH_DEFAULT) || undefined;
}
