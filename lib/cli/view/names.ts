// Short names for accounts, directories and branches, in which the part that tells one from another stays.
import { findAgent } from "../../agents/registry.ts";
import { accountOf } from "../../agents/shared/homes.ts";
import { homeDir } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import { isAscii } from "../../core/text.ts";
import { cleanLine } from "./clean.ts";
import { isOnTerminal } from "./terminal.ts";
import { displayWidth, ELLIPSIS, endThatFits, startThatFits, truncate } from "./width.ts";

/** How many columns of a name's start are kept when its middle is cut out. */
const LEAST_START = 4;
const SEPARATOR = /[-_/. ]/;

/**
 * A short label for each directory: its last name. With `tellsApart`, directories that share a name also get the
 * nearest folder that differs.
 */
export function dirLabels(dirs: string[], width: number, tellsApart: boolean = isOnTerminal()): string[] {
  const home = homeDir();
  const partsOf = (dir: string): string[] => {
    const parts = dir.split(/[/\\]/).filter(Boolean).reverse();
    return dir === home ? ["~"] : parts.length > 0 ? parts : [dir];
  };
  const names = new Map<string, string>();
  for (const [name, group] of Map.groupBy(new Set(dirs), (dir) => partsOf(dir)[0])) {
    const paths = group.map((dir) => partsOf(isAscii(dir) ? dir : dir.normalize()));
    for (const [nth, parts] of paths.entries()) {
      const depth = parts.findIndex((part, at) => paths.some((other) => other[at] !== part));
      names.set(group[nth], depth > 0 && tellsApart ? `${parts[depth]}/${name}` : name);
    }
  }
  return shortNames(dirs.map((dir) => names.get(dir)!), width);
}

/** Shortens the names to `width` columns, keeping the parts that tell them apart. */
export function shortNames(names: string[], width: number): string[] {
  const labels = new Map<string, string>();
  const usualCut = (name: string): string => (isOnTerminal() ? withoutMiddle : truncate)(cleanLine(name), width);
  const settle = (group: string[], cut: (name: string) => string): void => {
    for (const [label, alike] of Map.groupBy(group, cut)) {
      for (const name of alike) labels.set(name, label);
      const isWorthAnotherCut = alike.length > 1 && (cut === usualCut || alike.length < group.length);
      if (isWorthAnotherCut) settle(alike, cutAtDifference(alike.map(cleanLine), width));
    }
  };
  settle([...new Set(names)], usualCut);
  return names.map((name) => labels.get(name)!);
}

/** Cuts a name in the middle, since worktrees and branches mostly differ in their last words. */
function withoutMiddle(name: string, width: number): string {
  if (displayWidth(name) <= width) return name;
  const room = width - ELLIPSIS.length;
  const end = endThatFits(name, room - Math.min(LEAST_START, Math.floor(room / 2)));
  const isWhole = SEPARATOR.test(name[name.length - end.length - 1]);
  const words = isWhole ? end : end.slice(end.search(SEPARATOR) + 1) || end;
  return startThatFits(name, room - displayWidth(words)) + ELLIPSIS + words;
}

/** Shows each of the names from the word in which they begin to differ. */
function cutAtDifference(names: string[], width: number): (name: string) => string {
  const [first] = names.map((name) => [...name]);
  let common = "";
  for (const character of first) {
    if (!names.every((name) => name.startsWith(common + character))) break;
    common += character;
  }
  const wordSoFar = endThatFits(common.split(SEPARATOR).at(-1)!, Math.floor(width / 4));
  const from = common.length - wordSoFar.length;
  return (name) => {
    const rest = startThatFits(cleanLine(name).slice(from), width - (from > 0 ? ELLIPSIS.length : 0));
    return from > 0
      ? startThatFits(common, Math.min(from, width - ELLIPSIS.length - displayWidth(rest))) + ELLIPSIS + rest
      : rest;
  };
}

export function sessionAccount({ tool, home }: Pick<Session, "tool" | "home">): string {
  return accountOf(findAgent(tool)?.homes, home);
}
