/** Matches the instructions that `/plan` and `/goal` put around the user's task. */
const WRAPPED_TASKS = [
  /^\[\[PLAN\]\] (?:I want to create an implementation plan\.[^]*?\nMy request: )?([^]*)/,
  /^The user set this explicit autopilot objective with \S+\n\n([^]*?)(?:\n\nWork autonomously toward|$)/,
  /^Autopilot objective: ([^]*)/,
];
const GENERATED = /^(?:<system_notification>|You have not yet marked the task as complete using the task_complete)/;
const ADDED = /^<current_datetime>.*<\/current_datetime>|\n\s*<(reminder|system_reminder)>[^]*<\/\1>\s*$/g;

/** What the user typed, from a prompt as a hook or the transcript has it. */
export function typedText(prompt: string): string | undefined {
  const text = prompt.replace(ADDED, "").trim();
  if (GENERATED.test(text)) return undefined;
  const task = WRAPPED_TASKS.map((wrapping) => wrapping.exec(text)?.[1]).find(Boolean);
  return (task ?? text).trim() || undefined;
}
