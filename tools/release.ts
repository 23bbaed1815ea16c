// A release is a folder that install.sh or install.ps1 can install from. Paths are relative to the repository.
import { COMMANDS } from "../lib/cli/table.ts";
import { messageOf, UserError } from "../lib/core/errors.ts";
import { namesIn, removePath } from "../lib/core/files.ts";
import { fingerprint } from "../lib/core/text.ts";
import { writeCacheList } from "./caches.ts";
import { runTool } from "./run_tool.ts";
import { type Part, Scripts } from "./scripts.ts";

export const ENTRY_POINTS = { "xmarks": "xmarks.ts", "xmarks-hook": "hooks.ts", "xmarks-summarize": "summarize.ts" };
const V8_FLAGS = [
  // A young heap large enough that a short command never collects it, and small enough that a first index stays lean.
  "--min-semi-space-size=16",
  "--max-semi-space-size=16",
  // On a machine with much memory, V8 would let garbage grow to three times what is in use.
  "--heap-growing-percent=20",
  // Optimising pays only for the hottest code: a command ends before it could, and a first index needs both cores.
  "--invocation-count-for-feedback-allocation=40",
  "--invocation-count-for-maglev=3500",
  "--invocation-count-for-turbofan=100000",
  // V8 would wake a thread for its quick compiler, which stalls a short command for 3 ms.
  "--no-concurrent-sparkplug",
  // A regular expression is compiled once, not first for the interpreter and then again.
  "--no-regexp-tier-up",
  // Every function goes into Deno's code cache. Reading them all from there is quicker than compiling those that run.
  "--no-lazy",
].join();
const SHELL_FILES = ["xmarks.sh", "xmarks.fish", "xmarks.ps1", "install.sh", "install.ps1"];

/** The parts of each program, by its name. */
export type Programs = Map<string, Part[]>;

/** `deno compile` could not download the runtime that it puts into each executable. */
export class NoRuntime extends UserError {}

/**
 * Joins a program's files into one minified script, with a map beside it that gives stack traces their source names.
 */
export function bundle(entry: string, output: string): void {
  const countUsings = (...flags: string[]): number => {
    runTool(Deno.execPath(), ["bundle", "--quiet", ...flags, "--output", output, entry]);
    return Deno.readTextFileSync(output).match(/\busing [\w$]+ ?=/g)?.length ?? 0;
  };
  if (countUsings() === countUsings("--minify", "--sourcemap=linked")) return;
  throw new UserError(
    `the minifier dropped a \`using\` from ${entry}, which would leak what it holds. ` +
      "It does that when the next statement alone reads the variable; use try and finally there",
  );
}

/** Fills `folder` with the shells' files, and its folder `scripts` with those of the programs. */
export async function bundleRelease(folder: string): Promise<Programs> {
  for (const name of ["programs", "scripts"]) {
    removePath(`${folder}/${name}`);
    Deno.mkdirSync(`${folder}/${name}`, { recursive: true });
  }
  const scripts = new Scripts(`${folder}/scripts`);
  const programs: Programs = new Map();
  for (const [name, entry] of Object.entries(ENTRY_POINTS)) {
    bundle(entry, `${folder}/scripts/${name}.mjs`);
    // Nobody waits for the background job, so it stays in one piece.
    programs.set(name, name === "xmarks-summarize" ? [] : await scripts.addProgram(name, entry));
  }
  const shortNames = COMMANDS.flatMap(({ short }) => short ?? []);
  Deno.writeTextFileSync(`${folder}/short-names`, `${shortNames.join("\n")}\n`);
  Deno.writeTextFileSync(`${folder}/v8-flags`, V8_FLAGS);
  for (const name of SHELL_FILES) {
    const text = Deno.readTextFileSync(`shell/${name}`).replaceAll("@SHORT_NAMES@", shortNames.join(" "));
    Deno.writeTextFileSync(`${folder}/${name}`, text, { mode: name === "install.sh" ? 0o755 : 0o644 });
  }
  return programs;
}

/** Turns the scripts into executables. Compiling the source instead would load a hundred modules at each start. */
export function compileRelease(folder: string, programs: Programs, target: string): void {
  const flags = ["--quiet", "--no-config", "--no-check", "--allow-all", `--v8-flags=${V8_FLAGS}`, "--target", target];
  const scriptOf = (name: string | number): string => `${folder}/scripts/${name}.mjs`;
  try {
    for (const [name, parts] of programs) {
      const scripts = parts.map(({ number }) => scriptOf(number));
      const included = [...scripts, ...[...scripts, scriptOf(name)].map((script) => `${script}.map`)];
      const files = [...included.map((path) => `--include=${path}`), `--output=${folder}/programs/${name}`];
      runTool(Deno.execPath(), ["compile", ...flags, ...files, scriptOf(name)]);
    }
  } catch (error) {
    for (const name of programs.keys()) removePath(`${folder}/programs/${name}`);
    const cause = messageOf(error);
    if (!/denort-\S+\.zip|Could not find denort/.test(cause)) {
      throw new UserError(`deno compile failed for ${target}\n${cause}`);
    }
    throw new NoRuntime(`deno compile failed for ${target}; it has to download its runtime, denort\n${cause}`);
  }
  removePath(`${folder}/scripts`);
  writeCacheList(folder, programs, "compiled");
}

/** Leaves the programs as scripts, beside a copy of Deno. Their folder's name tells one build from another. */
export function finishAsScripts(folder: string, programs: Programs): void {
  const texts = namesIn(`${folder}/scripts`).sort().map((name) => Deno.readTextFileSync(`${folder}/scripts/${name}`));
  Deno.renameSync(`${folder}/scripts`, `${folder}/programs/scripts-${fingerprint(texts.join()).toString(16)}`);
  try {
    Deno.linkSync(Deno.execPath(), `${folder}/programs/deno`);
  } catch {
    Deno.copyFileSync(Deno.execPath(), `${folder}/programs/deno`);
  }
  writeCacheList(folder, programs, "scripts");
}

/** Ends the program with the message of whatever `work` throws. */
export async function reportFailure(work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    console.error(`xmarks: ${messageOf(error)}`);
    Deno.exit(1);
  }
}
