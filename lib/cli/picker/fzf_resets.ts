const NAMES = ["multi", "print-query", "print0", "read0", "expect", "select-1", "exit-0", "tac", "height", "hscroll"];

/** These undo what in FZF_DEFAULT_OPTS would change the order or the answer. The user's colours and keys stay. */
export const FZF_RESETS: string[] = NAMES.map((name) => `--no-${name}`);
