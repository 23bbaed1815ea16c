const START = "(?:^|[;&|({!\\n`]|\\b(?:then|do|else|if|elif|while|until) |sh -[a-z]*c [\"'])\\s*";
const ASSIGNMENT = "\\w+=(?:\"[^\"]*\"|'[^']*'|[^\\s\"']*)";
const WRAPPER = "(?:command|env|exec|time|sudo|nice|nohup|timeout|xargs|watch)" +
  "(?: +(?:-[a-zA-Z] [^\\s-]\\S*|-\\S+|\\d\\S*)){0,6}";
const FOLDER = "(?:[\"']?[^\\s\"';&|]*[\"']?/|\"[^\"\\n]*/|'[^'\\n]*/)?";
const PROGRAM = "(?:xmarks(?:-hook|-summarize)?|x[lfgsqdjr])[\"']?(?![^\\s;&|)<>`])";
const CALL = new RegExp(`${START}(?:(?:${ASSIGNMENT}|${WRAPPER}) +){0,8}${FOLDER}${PROGRAM}`);

/**
 * Whether a shell command calls xmarks. Agents do that to look things up and to write logs, so such commands and their
 * output hold text from other sessions.
 */
export function runsXmarks(command: string): boolean {
  return /\bx(?:marks|[lfgsqdjr]\b)/.test(command) && CALL.test(command);
}
