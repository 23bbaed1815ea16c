import type { Command, CommandEntry } from "./command.ts";

function entry(
  name: string,
  summary: string,
  module: () => Promise<{ command: Command }>,
  short?: string,
): CommandEntry {
  return { name, short, summary, load: async () => (await module()).command };
}

export const COMMANDS: CommandEntry[] = [
  entry("list", "list sessions", () => import("lib/cli/commands/list.ts"), "xl"),
  entry("find", "search what was said", () => import("lib/cli/commands/find.ts"), "xf"),
  entry("go", "change directory and resume a session", () => import("lib/cli/commands/go.ts"), "xg"),
  entry("star", "star a session, note why, or unstar it", () => import("lib/cli/commands/star.ts"), "xs"),
  entry("starred", "is this session or directory starred?", () => import("lib/cli/commands/starred.ts"), "xq"),
  entry("delete", "forget a session", () => import("lib/cli/commands/delete.ts"), "xd"),
  entry("jobs", "list background jobs", () => import("lib/cli/commands/jobs.ts"), "xj"),
  entry("history", "search the commands that agents ran", () => import("lib/cli/commands/history.ts"), "xr"),
  entry("show", "read a conversation", () => import("lib/cli/commands/show.ts")),
  entry("status", "count the sessions that wait or work", () => import("lib/cli/commands/status.ts")),
  entry("report", "tell what was done since the last working day", () => import("lib/cli/commands/report.ts")),
  entry("stats", "count activity, tokens and costs", () => import("lib/cli/commands/stats.ts")),
  entry("log", "hand a repository's decisions to the next session", () => import("lib/cli/commands/log.ts")),
  entry("recall", "look up earlier sessions, as an agent", () => import("lib/cli/commands/recall.ts")),
  entry("mcp", "serve recall to an agent over MCP", () => import("lib/cli/commands/mcp.ts")),
  entry("flush", "put a session's commands into your shell history", () => import("lib/cli/commands/flush.ts")),
  entry("tail", "print a session's audit records", () => import("lib/cli/commands/tail.ts")),
  entry("summarize", "have the model summarize sessions", () => import("lib/cli/commands/summarize.ts")),
  entry("sync", "share everything with your other machines", () => import("lib/cli/commands/sync.ts")),
  entry("export", "write sessions to a bundle", () => import("lib/cli/commands/export.ts")),
  entry("import", "read sessions from a bundle", () => import("lib/cli/commands/import.ts")),
  entry("prune", "remove old kept copies", () => import("lib/cli/commands/prune.ts")),
  entry("setup", "register hooks, recall, skills and shell functions", () => import("lib/cli/commands/setup.ts")),
  entry("uninstall", "undo setup; your data stays", () => import("lib/cli/commands/uninstall.ts")),
  entry("doctor", "check the installation", () => import("lib/cli/commands/doctor.ts")),
  entry("reindex", "rebuild the index", () => import("lib/cli/commands/reindex.ts")),
  entry("picker", "", () => import("lib/cli/commands/picker.ts")),
  entry("complete", "", () => import("lib/cli/commands/complete.ts")),
];

/** What users type to run the command, and what its messages start with. */
export function typedName({ name, short }: CommandEntry): string {
  return short ?? `xmarks ${name}`;
}
