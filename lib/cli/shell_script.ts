import type { Launch } from "../agents/agent.ts";
import { quotePosix } from "../quote.ts";
import { cleanBlock } from "../view/clean.ts";

/** What `xg` asks of the calling shell. A child process could do neither: change its directory, or share its jobs. */
export interface Handover {
  dir?: string;
  launch?: Launch;
  /** The status to end with when there is nothing to launch. */
  exitCode?: number;
}

function wordsOf(argv: string[], quote: (word: string) => string): string {
  return argv.map(quote).join(" ");
}

/** Only variables that would otherwise be wrong are unset. */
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

/** The script for each kind of caller, which names itself with `--shell`. */
export const SCRIPT_WRITERS: Record<string, (handover: Handover) => string> = {
  function: (handover) => posixScript(handover, "builtin cd", ""),
  wrapper: (handover) => posixScript(handover, "cd", "exec "),
};

/** The command for a person to read or paste into bash or zsh. Control characters are spelled out. */
export function printableCommand({ dir, launch }: Handover): string {
  const quote = (word: string): string => {
    if (cleanBlock(word) === word && !/[\t\n]/.test(word)) return quotePosix(word);
    const bytes = Array.from(new TextEncoder().encode(word), (byte) => {
      const char = String.fromCharCode(byte);
      return /[ -&(-[\]-~]/.test(char) ? char : `\\${byte.toString(8).padStart(3, "0")}`;
    });
    return `$'${bytes.join("")}'`;
  };
  return `${[dir && `cd ${quote(dir)}`, launch && posixSteps(launch, quote)].filter(Boolean).join(" && ")}\n`;
}
