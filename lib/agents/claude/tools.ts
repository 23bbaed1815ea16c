/** What a tool does, as far as a reader cares. */
export type ToolKind = "shell" | "edit" | "stop" | "poll" | "plan" | "question" | "todo";

/** Zed's adapter has its own shell and editing tools, named like Claude Code's with this prefix. */
const ZED_PREFIX = "mcp__acp__";

export const SHELL_TOOLS: string[] = ["Bash", "PowerShell", "Monitor", `${ZED_PREFIX}Bash`];

/** The kind of a tool, by any name that it has had. Undefined for tools that the reader ignores. */
export function kindOfTool(name: string): ToolKind | undefined {
  if (SHELL_TOOLS.includes(name)) return "shell";
  switch (name.startsWith(ZED_PREFIX) ? name.slice(ZED_PREFIX.length) : name) {
    case "Edit":
    case "MultiEdit":
    case "Write":
    case "NotebookEdit":
      return "edit";
    case "TaskStop":
    case "KillShell":
    case "KillBash":
      return "stop";
    case "TaskOutput":
    case "BashOutput":
    case "BashOutputTool":
      return "poll";
    case "ExitPlanMode":
    case "exit_plan_mode":
      return "plan";
    case "AskUserQuestion":
      return "question";
    case "TodoWrite":
    case "TaskCreate":
    case "TaskUpdate":
      return "todo";
  }
}
