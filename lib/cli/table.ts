import type { Command, CommandEntry } from "./command.ts";
import { completeCommand } from "./commands/complete.ts";

function entry(
  name: string,
  summary: string,
  module: () => Promise<{ command: Command }>,
  more: Pick<CommandEntry, "short" | "complete"> = {},
): CommandEntry {
  return { name, summary, ...more, load: async () => (await module()).command };
}

export const COMMANDS: CommandEntry[] = [
  entry("list", "list sessions", () => import("lib/cli/commands/list.ts"), { short: "xl" }),
  entry("find", "search what was said", () => import("lib/cli/commands/find.ts"), { short: "xf" }),
  entry("go", "change directory and resume a session", () => import("lib/cli/commands/go.ts"), {
    short: "xg",
    complete: "hash",
  }),
  entry("star", "star a session, note why, or unstar it", () => import("lib/cli/commands/star.ts"), {
    short: "xs",
    complete: "hash",
  }),
  entry("starred", "is this session or directory starred?", () => import("lib/cli/commands/starred.ts"), {
    short: "xq",
  }),
  entry("delete", "forget a session", () => import("lib/cli/commands/delete.ts"), { short: "xd", complete: "hash" }),
  entry("jobs", "list background jobs", () => import("lib/cli/commands/jobs.ts"), { short: "xj" }),
  entry("history", "search the commands that agents ran", () => import("lib/cli/commands/history.ts"), { short: "xr" }),
  entry("show", "read a conversation", () => import("lib/cli/commands/show.ts"), { complete: "hash" }),
  entry("status", "count the sessions that wait or work", () => import("lib/cli/commands/status.ts")),
  entry("report", "tell what was done since the last working day", () => import("lib/cli/commands/report.ts")),
  entry("stats", "count activity, tokens and costs", () => import("lib/cli/commands/stats.ts")),
  entry("log", "hand a repository's decisions to the next session", () => import("lib/cli/commands/log.ts")),
  entry("recall", "look up earlier sessions, as an agent", () => import("lib/cli/commands/recall.ts")),
  entry("mcp", "serve recall to an agent over MCP", () => import("lib/cli/commands/mcp.ts")),
  entry("flush", "put a session's commands into your shell history", () => import("lib/cli/commands/flush.ts"), {
    complete: "hash",
  }),
  entry("tail", "print a session's audit records", () => import("lib/cli/commands/tail.ts"), { complete: "hash" }),
  entry("summarize", "have the model summarize sessions", () => import("lib/cli/commands/summarize.ts"), {
    complete: "hash",
  }),
  entry("sync", "share everything with your other machines", () => import("lib/cli/commands/sync.ts")),
  entry("export", "write sessions to a bundle", () => import("lib/cli/commands/export.ts"), { complete: "hash" }),
  entry("import", "read sessions from a bundle", () => import("lib/cli/commands/import.ts"), { complete: "file" }),
  entry("prune", "remove old kept copies", () => import("lib/cli/commands/prune.ts")),
  entry("setup", "register hooks, recall, skills and shell functions", () => import("lib/cli/commands/setup.ts")),
  entry("uninstall", "undo setup; your data stays", () => import("lib/cli/commands/uninstall.ts")),
  entry("doctor", "check the installation", () => import("lib/cli/commands/doctor.ts")),
  entry("reindex", "rebuild the index", () => import("lib/cli/commands/reindex.ts")),
  entry("picker", "", () => import("lib/cli/commands/picker.ts")),
  // It runs at each press of Tab, and is too small to be worth a file of its own.
  { name: "complete", summary: "", load: () => Promise.resolve(completeCommand(COMMANDS)) },
];

/** What users type to run the command, and what its messages start with. */
export function typedName({ name, short }: CommandEntry): string {
  return short ?? `xmarks ${name}`;
}
