// Where the programs cannot be compiled, they stay scripts. `deno run` loads all of a script's code at each start, at
// about 3 ms for 100 kB. So each command that people wait for gets a script with only its own code, and each module
// that is imported as `import("lib/…")` becomes a script that is loaded on demand.
import type { CommandEntry } from "../lib/cli/command.ts";
import { COMMANDS, typedName } from "../lib/cli/table.ts";
import { namesIn, removePath } from "../lib/core/files.ts";
import { ENTRY_POINTS, runTool } from "./release.ts";

/** Besides those that have a short name. */
const WAITED_FOR = ["picker", "complete", "status", "show", "stats", "report", "recall"];
const ON_DEMAND = /(?<=import\(")lib\/([\w/]+)\.ts(?="\))/g;
const SOURCE = new URL("..", import.meta.url).href;

/** Replaces the three programs in `folder` with such scripts. */
export function bundleScripts(folder: string): void {
  const commands = COMMANDS.filter(({ name, short }) => short || WAITED_FOR.includes(name));
  let sources = new Map([
    ...Object.entries(ENTRY_POINTS).map(([name, entry]): [string, string] => [name, `import "${SOURCE}${entry}";`]),
    ...commands.map((command): [string, string] => [`xmarks-${command.name}`, sourceOfCommand(command)]),
  ]);
  const built = new Set<string>();
  while (sources.size > 0) {
    for (const name of sources.keys()) built.add(name);
    const wanted = bundleAll(sources, `${folder}/programs`).filter((path) => !built.has(scriptOf(path)));
    sources = new Map(wanted.map((path) => [scriptOf(path), `export * from "${SOURCE}lib/${path}.ts";`]));
  }
  const lines = commands.map(({ name, short = name }) => `${name} ${short}\n`);
  Deno.writeTextFileSync(`${folder}/command-scripts`, lines.join(""));
}

/** With `./` and `.mjs`, this is as long as the name that it replaces, so the source map stays right. */
function scriptOf(module: string): string {
  return `_${module.replaceAll("/", "-")}`;
}

function sourceOfCommand(command: CommandEntry): string {
  // Completion needs every command's flags, but none of their code.
  const [imported, value] = command.name === "complete"
    ? ["completeCommand", `completeCommand(() => JSON.parse(${JSON.stringify(JSON.stringify(COMMANDS))}))`]
    : ["command", "command"];
  return `import { ${imported} } from "${SOURCE}lib/cli/commands/${command.name}.ts";
    import { runCommand } from "${SOURCE}lib/cli/run_command.ts";
    import { runProgram } from "${SOURCE}lib/entry.ts";
    await runProgram((args) => runCommand("${typedName(command)}", ${value}, args.slice(1)));`;
}

/** Makes a script of each source, by its name. Returns the modules that they import on demand. */
function bundleAll(sources: Map<string, string>, programs: string): string[] {
  const scratch = Deno.makeTempDirSync();
  const wanted = new Set<string>();
  try {
    for (const [name, source] of sources) Deno.writeTextFileSync(`${scratch}/${name}.ts`, source);
    const entries = namesIn(scratch).map((name) => `${scratch}/${name}`);
    const flags = ["--quiet", "--config=deno.json", "--minify", "--sourcemap=linked", "--external=lib/*"];
    runTool(Deno.execPath(), ["bundle", ...flags, `--outdir=${programs}`, ...entries]);
  } finally {
    removePath(scratch);
  }
  for (const name of sources.keys()) {
    const script = Deno.readTextFileSync(`${programs}/${name}.js`).replace(ON_DEMAND, (_, module) => {
      wanted.add(module);
      return `./${scriptOf(module)}.mjs`;
    });
    Deno.writeTextFileSync(`${programs}/${name}.mjs`, script.replace(/\.js\.map\s*$/, ".mjs.map\n"));
    Deno.renameSync(`${programs}/${name}.js.map`, `${programs}/${name}.mjs.map`);
    removePath(`${programs}/${name}.js`);
  }
  return [...wanted];
}
