import { assertEquals } from "@std/assert";
import { delay } from "@std/async";
import { copySync } from "@std/fs/copy";
import { dirname, fromFileUrl } from "@std/path";

export const ROOT = dirname(dirname(dirname(fromFileUrl(import.meta.url))));
export const FIXTURES = `${ROOT}/tests/fixtures`;
/** Where `make test` installs the programs. */
export const BIN = `${ROOT}/build/test/bin`;
export const TOOLS = `${ROOT}/.toolchain/tools/bin`;
/** bash 4.4 and an older fzf. */
export const OLD_TOOLS = `${ROOT}/.toolchain/old-tools/bin`;

const decoder = new TextDecoder();

export interface RunOptions {
  stdin?: string | Uint8Array;
  cwd?: string;
  /** An undefined value unsets the variable. */
  env?: Record<string, string | undefined>;
}

export const parseLines = (text: string) => text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
export const toLines = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
export const fixtureJson = (path: string) => JSON.parse(Deno.readTextFileSync(`${FIXTURES}/${path}`));

/** A throw-away home with a cleared environment, in which the installed commands run. */
export class Sandbox {
  readonly root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "xm-" }));
  readonly home = `${this.root}/home`;
  readonly env: Record<string, string> = {
    HOME: this.home,
    PATH: `${this.root}/fakes:${BIN}:${TOOLS}:/usr/bin:/bin`,
    TMPDIR: `${this.root}/tmp`,
    LANG: "C.UTF-8",
    TZ: "UTC",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "dev",
    GIT_AUTHOR_EMAIL: "dev@example.com",
    GIT_COMMITTER_NAME: "dev",
    GIT_COMMITTER_EMAIL: "dev@example.com",
  };
  readonly cleanups: (() => unknown)[] = [];

  constructor() {
    for (const name of ["home", "fakes", "tmp"]) Deno.mkdirSync(`${this.root}/${name}`);
    // No test may reach another machine, or read the real home's .ssh.
    this.fake("ssh", "exit 255");
  }

  /** Paths are relative to the home unless they are absolute. */
  path(path: string) {
    return path.startsWith("/") ? path : `${this.home}/${path}`;
  }

  mkdir(path: string) {
    Deno.mkdirSync(this.path(path), { recursive: true });
    return this.path(path);
  }

  write(path: string, data: string | Uint8Array, options: Deno.WriteFileOptions = {}) {
    this.mkdir(dirname(this.path(path)));
    Deno.writeFileSync(this.path(path), typeof data === "string" ? new TextEncoder().encode(data) : data, options);
    return this.path(path);
  }

  append(path: string, data: string | Uint8Array) {
    return this.write(path, data, { append: true });
  }

  read(path: string) {
    return Deno.readTextFileSync(this.path(path));
  }

  exists(path: string) {
    try {
      return Boolean(Deno.lstatSync(this.path(path)));
    } catch {
      return false;
    }
  }

  remove(path: string) {
    Deno.removeSync(this.path(path), { recursive: true });
  }

  copyFixture(fixture: string, to: string) {
    this.mkdir(dirname(this.path(to)));
    copySync(`${FIXTURES}/${fixture}`, this.path(to), { overwrite: true });
  }

  /** The rows of sessions.jsonl. */
  rows() {
    return this.exists(".xmarks/sessions.jsonl") ? parseLines(this.read(".xmarks/sessions.jsonl")) : [];
  }

  /** Puts a shell script first on PATH. */
  fake(name: string, script: string) {
    return this.write(`${this.root}/fakes/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  spawn(argv: string[], { stdin = "", cwd = this.home, env = {} }: RunOptions = {}) {
    const variables = Object.entries({ ...this.env, ...env }).filter(([, value]) => value !== undefined);
    const child = new Deno.Command("/usr/bin/env", {
      args: argv,
      cwd: this.path(cwd),
      clearEnv: true,
      env: Object.fromEntries(variables) as Record<string, string>,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    const fed = new Blob([stdin as BlobPart]).stream().pipeTo(child.stdin).catch(() => {});
    const result = Promise.all([child.output(), fed]).then(([{ code, stdout, stderr }]) => ({
      code,
      bytes: stdout,
      stdout: decoder.decode(stdout),
      stderr: decoder.decode(stderr),
    }));
    return { child, result };
  }

  run(argv: string[], options: RunOptions = {}) {
    return this.spawn(argv, options).result;
  }

  runSync(args: string[], cwd: string) {
    return new Deno.Command("/usr/bin/env", { args, cwd, clearEnv: true, env: this.env }).outputSync().stdout;
  }

  /** The output of a command that must succeed without a word on stderr. */
  async ok(argv: string[], options: RunOptions = {}) {
    const { code, stdout, stderr } = await this.run(argv, options);
    assertEquals({ code, stderr }, { code: 0, stderr: "" }, `${argv.join(" ")}: exit ${code}\n${stderr}${stdout}`);
    return stdout;
  }

  async json([program, ...args]: string[], options: RunOptions = {}) {
    return parseLines(await this.ok([program, "--json", ...args], options));
  }

  /** Runs a script in bash or zsh under `set -eu`, after sourcing xmarks.sh. */
  shell(shell: string, script: string, options: RunOptions = {}) {
    return this.run([shell, "-c", `set -eu; . '${BIN}/xmarks.sh'; ${script}`], options);
  }

  hook(payload: object, options: RunOptions & { agent?: string } = {}) {
    return this.ok(["xmarks-hook", ...options.agent ? [options.agent] : []], {
      ...options,
      stdin: JSON.stringify(payload),
    });
  }

  /** Waits for the background jobs that were started in this home. */
  async settled() {
    const isOurs = (pid: string) => {
      try {
        return Deno.readTextFileSync(`/proc/${pid}/cmdline`).includes("xmarks-summarize") &&
          Deno.readTextFileSync(`/proc/${pid}/environ`).includes(this.root);
      } catch {
        return false;
      }
    };
    const isIdle = () => !Array.from(Deno.readDirSync("/proc")).some(({ name }) => /^\d+$/.test(name) && isOurs(name));
    // A process shows no command line while it replaces its program, so one look is not enough.
    await waitFor("the background job to end", async () => isIdle() && (await delay(40), isIdle()));
  }

  async dispose() {
    for (const cleanup of this.cleanups.reverse()) await cleanup();
    if (this.exists(".xmarks")) await this.settled();
    // A client whose terminal was closed may still be writing.
    await waitFor(
      `${this.root} to be removed`,
      () => Deno.remove(this.root, { recursive: true }).then(() => true, () => false),
    );
  }
}

/** Polls until `check` gives something truthy, and returns that. */
export async function waitFor<T>(
  what: string | (() => string),
  check: () => T | Promise<T>,
  seconds = Number(Deno.env.get("WAIT_SECONDS") ?? 90),
) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await delay(30)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${typeof what === "string" ? what : what()}`);
}

/** A test with a sandbox of its own. */
export function test(name: string, body: (box: Sandbox) => unknown) {
  Deno.test(name, async () => {
    const box = new Sandbox();
    try {
      await body(box);
    } finally {
      await box.dispose();
    }
  });
}
