// Deno loads all of a script's code at each start, at about 4 ms for 100 kB. So a program is built as a main script and
// numbered parts, one for each module that is imported as `import("lib/…")`. A part takes from the main script what
// that has, and holds its own copy of the rest, because each further file would cost as much as 7 kB of code.
import { UserError } from "../lib/core/errors.ts";
import { removePath } from "../lib/core/files.ts";
import { runTool } from "./run_tool.ts";

const ROOT = new URL("..", import.meta.url).href;
const MAIN = "program:main-script";
const ALIAS = /\$\$\d+/g;
const ON_DEMAND = /\bimport\("(lib\/[\w/]+\.ts)"\)/g;
/** The installer names parts in this variable, so that Deno compiles them into its cache. */
const PRELOADING = `for (const part of Deno.env.get("XMARKS_PRELOAD")?.match(/\\d+/g) ?? []) {
  import(["./", part, ".mjs"].join(""));
}`;

export interface Part {
  /** Its file is `NUMBER.mjs`. */
  number: number;
  module: string;
}

/** Builds the scripts of one or more programs into a folder. */
export class Scripts {
  #lastNumber = 0;

  constructor(private readonly folder: string) {}

  /** Writes `NAME.mjs` and the parts that it may load. */
  async addProgram(name: string, entry: string): Promise<Part[]> {
    using scratch = new Scratch();
    const start = `import "${ROOT}${entry}";`;
    const trial = scratch.bundle(new Map([[name, start]]), []).get(name)!;
    const shared = await exportsOf(scratch.modulesIn(trial.map));
    const standIns = Array.from(Map.groupBy(shared, ({ url }) => url), ([url, own], nth): [string, string] => [
      url,
      scratch.write(
        `shared-${nth}.ts`,
        `export { ${own.map(({ name, alias }) => `${alias} as ${name}`)} } from "${MAIN}";`,
      ),
    ]);

    const parts: Part[] = [];
    const used = new Set<string>();
    this.#linked(trial.code, name, parts);
    for (let done = 0; done < parts.length;) {
      const sources = parts.slice(done).map((
        { number, module },
      ): [string, string] => [`${number}`, `export * from "${ROOT}${module}";`]);
      done = parts.length;
      for (const [script, { code, map }] of scratch.bundle(new Map(sources), standIns)) {
        for (const alias of code.match(ALIAS) ?? []) used.add(alias);
        this.#write(script, this.#linked(code, name, parts), map);
      }
    }

    const exported = shared.filter(({ alias }) => used.has(alias))
      .map(({ url, name, alias }) => `export { ${name} as ${alias} } from "${url}";`);
    const main = scratch.bundle(new Map([[name, [...exported, start, PRELOADING].join("\n")]]), []).get(name)!;
    const known = parts.length;
    this.#write(name, this.#linked(main.code, name, parts), main.map);
    if (parts.length > known) {
      throw new UserError(`only parts need the code that imports ${parts[known].module}; move it to a file of its own`);
    }
    return parts;
  }

  /** Points a script's imports at the files that they will be in, and adds the parts that are new to `parts`. */
  #linked(code: string, program: string, parts: Part[]): string {
    return code.replaceAll(`"${MAIN}"`, `"./${program}.mjs"`.padEnd(MAIN.length + 2)).replace(
      ON_DEMAND,
      (call, module) => {
        if (!parts.some((part) => part.module === module)) parts.push({ number: ++this.#lastNumber, module });
        const { number } = parts.find((part) => part.module === module)!;
        // Deno would read every part at each start if it could tell their names. Equal lengths keep the source map right.
        return `import((0,"./${number}.mjs"))`.padEnd(call.length);
      },
    );
  }

  #write(script: string, code: string, map: string): void {
    Deno.writeTextFileSync(`${this.folder}/${script}.mjs`, code.replace(/\.js\.map\s*$/, ".mjs.map\n"));
    Deno.writeTextFileSync(`${this.folder}/${script}.mjs.map`, withoutSources(map));
  }
}

/** A compiled program reads all of its files at each start, and a stack trace needs only the sources' names. */
function withoutSources(map: string): string {
  return JSON.stringify({ ...JSON.parse(map), sourcesContent: undefined });
}

/** All that these modules export, each with a name that no other has. */
async function exportsOf(urls: string[]): Promise<{ url: string; name: string; alias: string }[]> {
  const lists = await Promise.all(
    urls.map(async (url) => Object.keys(await import(url)).map((name) => ({ url, name }))),
  );
  return lists.flat().map((each, nth) => ({ ...each, alias: `$$${nth}` }));
}

/** A temporary folder in which the bundler works. */
class Scratch implements Disposable {
  readonly #path = Deno.realPathSync(Deno.makeTempDirSync());

  write(name: string, text: string): string {
    Deno.writeTextFileSync(`${this.#path}/${name}`, text);
    return `./${name}`;
  }

  /** The modules of lib/ that a script's source map names. */
  modulesIn(map: string): string[] {
    const { sources } = JSON.parse(map);
    return (sources as string[]).map((path) => new URL(path, `file://${this.#path}/out/`).href)
      .filter((url) => url.startsWith(`${ROOT}lib/`));
  }

  /** Makes a minified script of each source. `standIns` take the place of modules. */
  bundle(sources: Map<string, string>, standIns: [string, string][]): Map<string, { code: string; map: string }> {
    const { imports } = JSON.parse(Deno.readTextFileSync("deno.json"));
    const packages = Object.entries<string>(imports).filter(([, target]) => target.startsWith("jsr:"))
      .flatMap(([name, target]) => [[name, target], [`${name}/`, `jsr:/${target.slice(4)}/`]]);
    this.write("imports.json", JSON.stringify({ imports: Object.fromEntries([...packages, ...standIns]) }));
    const entries = Array.from(sources, ([name, source]) => `${this.#path}/${this.write(`${name}.ts`, source)}`);
    const flags = [`--import-map=${this.#path}/imports.json`, "--external=lib/*", "--external=program:*"];
    runTool(Deno.execPath(), [
      "bundle",
      "--quiet",
      "--minify",
      "--sourcemap=linked",
      ...flags,
      `--outdir=${this.#path}/out`,
      ...entries,
    ]);
    const read = (name: string): string => Deno.readTextFileSync(`${this.#path}/out/${name}`);
    return new Map(
      Array.from(sources.keys(), (name) => [name, { code: read(`${name}.js`), map: read(`${name}.js.map`) }]),
    );
  }

  [Symbol.dispose](): void {
    removePath(this.#path);
  }
}
