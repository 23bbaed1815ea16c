import type { Launch } from "../agents/agent.ts";
import { quoteFish, quotePosix, quotePowerShell, quoteSpelledOut } from "../core/quote.ts";
import { CONTROL } from "../core/text.ts";

/** What `xg` asks the calling shell to do. A child process cannot change the shell's directory or start a job in it. */
export interface Handover {
  dir?: string;
  launch?: Launch;
  /** The status to end with when there is nothing to launch. */
  exitCode?: number;
}

function wordsOf(argv: string[], quote: (word: string) => string): string {
  return argv.map(quote).join(" ");
}

function commandsOf({ before, argv }: Launch): string[][] {
  return before ? [before, argv] : [argv];
}

/** The variables to set and to unset. Those that are not set anyway are left out of `unset`. */
function splitEnv({ env }: Launch): { set: [string, string][]; unset: string[] } {
  const entries = Object.entries(env);
  return {
    set: entries.filter((entry): entry is [string, string] => entry[1] !== null),
    unset: entries.filter(([name, value]) => value === null && Deno.env.has(name)).map(([name]) => name),
  };
}

function posixSteps(launch: Launch, quote: (word: string) => string, exec: string = ""): string {
  const { set, unset } = splitEnv(launch);
  const assignments = set.map(([name, value]) => `${name}=${quote(value)} `).join("");
  const steps = [
    ...unset.length > 0 ? [`unset ${unset.join(" ")}`] : [],
    ...launch.before ? [assignments + wordsOf(launch.before, quote)] : [],
    assignments + exec + wordsOf(launch.argv, quote),
  ].join(" && ");
  return unset.length > 0 && !exec ? `(${steps})` : steps;
}

function posixScript({ dir, launch, exitCode = 0 }: Handover, cd: string, exec: string): string {
  const last = launch ? posixSteps(launch, quotePosix, exec) : `(exit ${exitCode})`;
  return `${dir ? `${cd} -- ${quotePosix(dir)} && ` : ""}${last}\n`;
}

function fishScript({ dir, launch, exitCode = 0 }: Handover): string {
  const steps = dir ? [`cd -- ${quoteFish(dir)}`] : [];
  if (launch) {
    const { set, unset } = splitEnv(launch);
    const assignments = set.map(([name, value]) => `${name}=${quoteFish(value)} `).join("");
    // In fish, only `env` can unset a variable for one command. It is used only when needed, since it bypasses any
    // function that has the agent's name.
    const hiding = unset.length > 0 ? `env ${unset.map((name) => `-u ${name} `).join("")}` : "";
    steps.push(...commandsOf(launch).map((argv) => assignments + hiding + wordsOf(argv, quoteFish)));
  } else steps.push(exitCode === 0 ? "true" : "false");
  return `${steps.join(" && ")}\n`;
}

function powerShellLaunch(launch: Launch): string {
  const { set, unset } = splitEnv(launch);
  const changes = [
    ...set.map(([name, value]) => [name, quotePowerShell(value)]),
    ...unset.map((name) => [name, "$null"]),
  ];
  const run = commandsOf(launch).map((argv) => `& ${wordsOf(argv, quotePowerShell)}`)
    .reduceRight((later, first) => `${first}; if ($?) { ${later} }`);
  if (changes.length === 0) return run;
  // Variables belong to the whole process, so they are put back, after Ctrl+C too.
  const before = changes.map(([name, value]) => `$saved_${name} = $env:${name}; $env:${name} = ${value}; `);
  const after = changes.map(([name]) => `$env:${name} = $saved_${name}`);
  return `${before.join("")}try { ${run} } finally { ${after.join("; ")} }`;
}

function powerShellScript({ dir, launch, exitCode = 0 }: Handover): string {
  const last = launch ? powerShellLaunch(launch) : `$global:LASTEXITCODE = ${exitCode}`;
  return `${dir ? `Set-Location -ErrorAction Stop -LiteralPath ${quotePowerShell(dir)}; ` : ""}${last}\n`;
}

/** The script for each kind of caller, which names itself with `--shell`. */
export const SCRIPT_WRITERS: Record<string, (handover: Handover) => string> = {
  function: (handover) => posixScript(handover, "builtin cd", ""),
  wrapper: (handover) => posixScript(handover, "cd", "exec "),
  fish: fishScript,
  powershell: powerShellScript,
};

/** The command for a person to read or paste into the calling shell. Control characters are spelled out. */
export function printableCommand(handover: Handover, shell: string = ""): string {
  if (["fish", "powershell"].includes(shell)) return SCRIPT_WRITERS[shell](handover);
  const { dir, launch } = handover;
  const quote = (word: string): string =>
    CONTROL.test(word) || /[\t\n]/.test(word) ? quoteSpelledOut(word) : quotePosix(word);
  return `${[dir && `cd ${quote(dir)}`, launch && posixSteps(launch, quote)].filter(Boolean).join(" && ")}\n`;
}
