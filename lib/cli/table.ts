import type { Command, CommandEntry } from "./command.ts";
import { completeCommand } from "./commands/complete.ts";
import { command as deleteCommand } from "./commands/delete.ts";
import { command as doctorCommand } from "./commands/doctor.ts";
import { command as exportCommand } from "./commands/export.ts";
import { command as findCommand } from "./commands/find.ts";
import { command as flushCommand } from "./commands/flush.ts";
import { command as goCommand } from "./commands/go.ts";
import { command as historyCommand } from "./commands/history.ts";
import { command as importCommand } from "./commands/import.ts";
import { command as jobsCommand } from "./commands/jobs.ts";
import { command as listCommand } from "./commands/list.ts";
import { command as logCommand } from "./commands/log.ts";
import { command as mcpCommand } from "./commands/mcp.ts";
import { command as pickerCommand } from "./commands/picker.ts";
import { command as pruneCommand } from "./commands/prune.ts";
import { command as recallCommand } from "./commands/recall.ts";
import { command as reindexCommand } from "./commands/reindex.ts";
import { command as reportCommand } from "./commands/report.ts";
import { command as setupCommand } from "./commands/setup.ts";
import { command as showCommand } from "./commands/show.ts";
import { command as starCommand } from "./commands/star.ts";
import { command as starredCommand } from "./commands/starred.ts";
import { command as statsCommand } from "./commands/stats.ts";
import { command as statusCommand } from "./commands/status.ts";
import { command as summarizeCommand } from "./commands/summarize.ts";
import { command as syncCommand } from "./commands/sync.ts";
import { command as tailCommand } from "./commands/tail.ts";
import { command as uninstallCommand } from "./commands/uninstall.ts";

function entry(name: string, summary: string, command: Command, short?: string): CommandEntry {
  return { name, short, summary, command };
}

export const COMMANDS: CommandEntry[] = [
  entry("list", "list sessions", listCommand, "xl"),
  entry("find", "search what was said", findCommand, "xf"),
  entry("go", "change directory and resume a session", goCommand, "xg"),
  entry("star", "star a session, note why, or unstar it", starCommand, "xs"),
  entry("starred", "is this session or directory starred?", starredCommand, "xq"),
  entry("delete", "forget a session", deleteCommand, "xd"),
  entry("jobs", "list background jobs", jobsCommand, "xj"),
  entry("history", "search the commands that agents ran", historyCommand, "xr"),
  entry("show", "read a conversation", showCommand),
  entry("status", "count the sessions that wait or work", statusCommand),
  entry("report", "tell what was done since the last working day", reportCommand),
  entry("stats", "count activity, tokens and costs", statsCommand),
  entry("log", "hand a repository's decisions to the next session", logCommand),
  entry("recall", "look up earlier sessions, as an agent", recallCommand),
  entry("mcp", "serve recall to an agent over MCP", mcpCommand),
  entry("flush", "put a session's commands into your shell history", flushCommand),
  entry("tail", "print a session's audit records", tailCommand),
  entry("summarize", "have the model summarize sessions", summarizeCommand),
  entry("sync", "share everything with your other machines", syncCommand),
  entry("export", "write sessions to a bundle", exportCommand),
  entry("import", "read sessions from a bundle", importCommand),
  entry("prune", "remove old kept copies", pruneCommand),
  entry("setup", "register hooks, recall, skills and shell functions", setupCommand),
  entry("uninstall", "undo setup; your data stays", uninstallCommand),
  entry("doctor", "check the installation", doctorCommand),
  entry("reindex", "rebuild the index", reindexCommand),
  entry("picker", "", pickerCommand),
  entry("complete", "", completeCommand(() => COMMANDS)),
];

/** What users type to run the command, and what its messages start with. */
export function typedName({ name, short }: CommandEntry): string {
  return short ?? `xmarks ${name}`;
}
