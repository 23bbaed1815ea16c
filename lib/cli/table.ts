import type { Command } from "./command.ts";

export interface CommandEntry {
  name: string;
  /** The name of its shell function and wrapper. */
  short?: string;
  /** Without a summary, the command serves xmarks's own scripts and is not shown. */
  summary: string;
  /** Commands load on demand, so that each pays only for its own imports. */
  load(): Promise<Command>;
}

function entry(name: string, summary: string, file: () => Promise<{ command: Command }>, short?: string): CommandEntry {
  return { name, short, summary, load: async () => (await file()).command };
}

export const COMMANDS: CommandEntry[] = [
  entry("list", "list sessions", () => import("./commands/list.ts"), "xl"),
  entry("find", "search what was said", () => import("./commands/find.ts"), "xf"),
  entry("go", "change directory and resume a session", () => import("./commands/go.ts"), "xg"),
  entry("star", "star a session, note why, or unstar it", () => import("./commands/star.ts"), "xs"),
  entry("starred", "is this session or directory starred?", () => import("./commands/starred.ts"), "xq"),
  entry("delete", "forget a session", () => import("./commands/delete.ts"), "xd"),
  entry("jobs", "list background jobs", () => import("./commands/jobs.ts"), "xj"),
  entry("history", "search the commands that agents ran", () => import("./commands/history.ts"), "xr"),
  entry("show", "read a conversation", () => import("./commands/show.ts")),
  entry("log", "hand a repository's decisions to the next session", () => import("./commands/log.ts")),
  entry("flush", "put a session's commands into your shell history", () => import("./commands/flush.ts")),
  entry("tail", "print a session's audit records", () => import("./commands/tail.ts")),
  entry("summarize", "have the model summarize sessions", () => import("./commands/summarize.ts")),
  entry("export", "write sessions to a bundle", () => import("./commands/export.ts")),
  entry("import", "read sessions from a bundle", () => import("./commands/import.ts")),
  entry("prune", "remove old kept copies", () => import("./commands/prune.ts")),
  entry("setup", "register the hooks, skills and shell functions", () => import("./commands/setup.ts")),
  entry("uninstall", "undo setup; your data stays", () => import("./commands/uninstall.ts")),
  entry("doctor", "check the installation", () => import("./commands/doctor.ts")),
  entry("reindex", "rebuild the index", () => import("./commands/reindex.ts")),
  entry("picker", "", () => import("./commands/picker.ts")),
  entry("complete", "", () => import("./commands/complete.ts")),
];

export function findCommand(word: string | undefined): CommandEntry | undefined {
  return COMMANDS.find(({ name, short }) => word !== undefined && (word === name || word === short));
}

/** What users type to run the command, and what its messages start with. */
export function typedName({ name, short }: CommandEntry): string {
  return short ?? `xmarks ${name}`;
}
