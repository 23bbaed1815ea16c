// A release is a folder that install.sh or install.ps1 can install from. Paths are relative to the repository.
import { COMMANDS } from "../lib/cli/table.ts";
import { messageOf, UserError } from "../lib/core/errors.ts";
import { removePath, toText } from "../lib/core/files.ts";

export const ENTRY_POINTS = { "xmarks": "xmarks.ts", "xmarks-hook": "hooks.ts", "xmarks-summarize": "summarize.ts" };
const V8_FLAGS = [
  // A young heap large enough that a short command never collects it, and small enough that a first index stays lean.
  "--min-semi-space-size=16",
  "--max-semi-space-size=16",
  // Optimising pays only for the hottest code: a command ends before it could, and a first index needs both cores.
  "--invocation-count-for-maglev=3000",
  "--invocation-count-for-turbofan=100000",
  // A regular expression is compiled once, not first for the interpreter and then again.
  "--no-regexp-tier-up",
  // Every function goes into Deno's code cache. Reading them all from there is quicker than compiling those that run.
  "--no-lazy",
].join();
const SHELL_FILES = ["xmarks.sh", "xmarks.fish", "xmarks.ps1", "install.sh", "install.ps1"];

/** Runs a program quietly. If it fails, its words become the error. */
export function runTool(program: string, args: string[], cwd?: string): void {
  const { success, stderr } = new Deno.Command(program, { args, cwd, env: { NO_COLOR: "1" } }).outputSync();
  if (!success) throw new UserError(toText(stderr).trim());
}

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

/** Fills `folder` with the shells' files and one script for each program. */
export function bundleRelease(folder: string): void {
  removePath(`${folder}/programs`);
  Deno.mkdirSync(`${folder}/programs`, { recursive: true });
  for (const [name, entry] of Object.entries(ENTRY_POINTS)) {
    bundle(entry, `${folder}/programs/${name}.mjs`);
  }
  const shortNames = COMMANDS.flatMap(({ short }) => short ?? []);
  Deno.writeTextFileSync(`${folder}/short-names`, `${shortNames.join("\n")}\n`);
  Deno.writeTextFileSync(`${folder}/v8-flags`, V8_FLAGS);
  for (const name of SHELL_FILES) {
    const text = Deno.readTextFileSync(`shell/${name}`).replaceAll("@SHORT_NAMES@", shortNames.join(" "));
    Deno.writeTextFileSync(`${folder}/${name}`, text, { mode: name === "install.sh" ? 0o755 : 0o644 });
  }
}

/** Turns the scripts into executables. Compiling the source instead would load a hundred modules at each start. */
export function compileRelease(folder: string, target: string): void {
  const programs = Object.keys(ENTRY_POINTS).map((name) => `${folder}/programs/${name}`);
  const flags = ["--quiet", "--no-config", "--no-check", "--allow-all", `--v8-flags=${V8_FLAGS}`, "--target", target];
  try {
    for (const path of programs) {
      runTool(Deno.execPath(), ["compile", ...flags, "--include", `${path}.mjs.map`, "--output", path, `${path}.mjs`]);
    }
  } catch (error) {
    for (const path of programs) removePath(path);
    const cause = messageOf(error);
    if (!/denort-\S+\.zip|Could not find denort/.test(cause)) {
      throw new UserError(`deno compile failed for ${target}\n${cause}`);
    }
    throw new NoRuntime(`deno compile failed for ${target}; it has to download its runtime, denort\n${cause}`);
  }
  for (const path of programs) [`${path}.mjs`, `${path}.mjs.map`].forEach(removePath);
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
