// `deno run` takes longer the larger its script is, even for code that never runs. So where the programs are installed
// as bundles, each command that people wait for also gets a bundle of its own, which the launcher picks.
import { agentNames } from "../lib/cli/commands/complete.ts";
import { type CommandEntry, COMMANDS, titleOf } from "../lib/cli/table.ts";
import { namesIn, removePath } from "../lib/core/files.ts";
import { bundle } from "./release.ts";

const LIB = new URL("../lib", import.meta.url).href;

/** Readers that most people never need. They are a quarter of a command's code, and share no state with the rest. */
const RARE_READERS = [
  "antigravity/transcript",
  "copilot/events_file",
  "cursor/transcript",
  "gemini/transcript",
  "opencode/database",
  "opencode/session",
];

function readerBundle(reader: string): string {
  return `reader-${reader.replace("/", "-")}.mjs`;
}

/** Bundles an entry so that it loads the rare readers from bundles of their own. */
function bundleCommand(entry: string, output: string): void {
  bundle(entry, "--output", output, ...RARE_READERS.map((reader) => `--external=./lib/agents/${reader}.ts`));
  const code = Deno.readTextFileSync(output).replace(
    /import\(["'`]\/.*?\/lib\/agents\/(\w+\/\w+)\.ts["'`]\)/g,
    (_, reader) => `import("./${readerBundle(reader)}")`,
  );
  Deno.writeTextFileSync(output, code);
}

/** `source` declares `command`. */
function entryOf(entry: CommandEntry, source: string): string {
  return `
    import { runCommand } from "${LIB}/cli/run_command.ts";
    import { runProgram } from "${LIB}/entry.ts";
    ${source}
    await runProgram((args) => runCommand("${titleOf(entry)}", command, args.slice(1)));`;
}

/** The command table as source code, with each command's grammar in place of the command. */
async function grammars(): Promise<string> {
  const entries = await Promise.all(COMMANDS.map(async ({ load, ...names }) => {
    return `{ ...${JSON.stringify(names)}, load: () => JSON.parse(${JSON.stringify(JSON.stringify(await load()))}) }`;
  }));
  return `[${entries}]`;
}

/** Completion in two steps. The first cannot refresh the index, and leaves that to the second, which then exits. */
async function completionEntries(entry: CommandEntry): Promise<Record<string, string>> {
  const commands = await grammars();
  const first = `
    import { Args } from "${LIB}/cli/args.ts";
    import { COMPLETION_FLAGS, completions } from "${LIB}/cli/completion.ts";
    import { writeAll } from "${LIB}/files.ts";
    import { askIfCurrent } from "${LIB}/index/survey.ts";
    import { isReaderThread } from "${LIB}/index/thread_name.ts";
    const handOver = () => import(new URL("xmarks-complete-refresh.mjs", import.meta.url).href);
    if (isReaderThread() || !Deno.args.includes("--")) await handOver();
    else {
      Error.stackTraceLimit = 0;
      writeAll(Deno.stdout, await completions(new Args(Deno.args.slice(1), COMPLETION_FLAGS), {
        commands: ${commands},
        agents: () => ${JSON.stringify(await agentNames())},
        query: async (need, ask) => await askIfCurrent(need, ask) ?? await handOver(),
      }));
      Deno.exit(0);
    }`;
  const source = `import { completeCommand } from "${LIB}/commands/complete.ts";
    const command = completeCommand(${commands});`;
  return { "complete": first, "complete-refresh": entryOf(entry, source) };
}

// The program returns only from `--version`, with which the installer fills Deno's cache.
const HOOK_ENTRY = `
  import "${LIB}/../hooks.ts";
  for (const { name } of Deno.args[0] === "--version" ? Deno.readDirSync(import.meta.dirname) : []) {
    if (/^(hook|reader)-.*\\.mjs$/.test(name)) await import(new URL(name, import.meta.url).href);
  }`;

/** Only its input tells a hook what it needs, so it comes in pieces that load on demand. */
function splitHook(folder: string, scratch: string): void {
  const pieces = `${scratch}/pieces`;
  Deno.writeTextFileSync(`${scratch}/entry.ts`, HOOK_ENTRY);
  bundle(`${scratch}/entry.ts`, "--code-splitting", "--outdir", pieces);
  for (const name of namesIn(pieces)) {
    // A package.json above the installation could declare .js files to be CommonJS.
    const code = Deno.readTextFileSync(`${pieces}/${name}`).replace(/"\.\/([\w-]+)\.js"/g, '"./hook-$1.mjs"');
    const target = name === "entry.js" ? "xmarks-hook" : `hook-${name.replace(/\.js$/, "")}`;
    Deno.writeTextFileSync(`${folder}/programs/${target}.mjs`, code);
  }
}

/** Adds the bundles, and the file `quick-starts`, with one line for each command: its name, and the words for it. */
export async function addQuickStarts(folder: string): Promise<void> {
  // Not in `folder`: the bundler fails to split code if the path has a quotation mark.
  const scratch = Deno.makeTempDirSync();
  const commands = COMMANDS.filter(({ name, short }) => short || name === "picker" || name === "complete");
  for (const command of commands) {
    const entries = command.name === "complete"
      ? await completionEntries(command)
      : { [command.name]: entryOf(command, `import { command } from "${LIB}/commands/${command.name}.ts";`) };
    for (const [name, source] of Object.entries(entries)) {
      Deno.writeTextFileSync(`${scratch}/entry.ts`, source);
      bundleCommand(`${scratch}/entry.ts`, `${folder}/programs/xmarks-${name}.mjs`);
    }
  }
  for (const reader of RARE_READERS) {
    bundle(`lib/agents/${reader}.ts`, "--output", `${folder}/programs/${readerBundle(reader)}`);
  }
  splitHook(folder, scratch);
  removePath(scratch);
  const lines = commands.map(({ name, short }) => `${name} ${short ? `${short}|` : ""}${name}\n`);
  Deno.writeTextFileSync(`${folder}/quick-starts`, lines.join(""));
}
