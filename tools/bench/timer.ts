import { fromFileUrl } from "@std/path";

export const ROOT: string = fromFileUrl(new URL("../..", import.meta.url));
const BIN = `${ROOT}build/test/bin`;
const TOOLS = `${ROOT}.toolchain/tools/bin`;

/** Lines of zsh. Only `script` is timed, and it must succeed. */
export interface Case {
  name: string;
  before?: string;
  script: string;
}

/** A script for zsh in the corpus's home, with a cleared environment. */
export function commandInHome(home: string, script: string, options: Deno.CommandOptions = {}): Deno.Command {
  const git = { GIT_AUTHOR_NAME: "dev", GIT_COMMITTER_NAME: "dev", EMAIL: "dev@example.com" };
  const deno = { DENO_DIR: `${home}/.deno`, DENO_NO_UPDATE_CHECK: "1" };
  return new Deno.Command(`${TOOLS}/zsh`, {
    args: ["-fec", script],
    cwd: home,
    clearEnv: true,
    env: { HOME: home, PATH: `${BIN}:${TOOLS}:/usr/bin:/bin`, BIN, XMARKS_AUTOSUMMARY: "first", ...git, ...deno },
    stderr: "inherit",
    ...options,
  });
}

/** Runs such a script, and returns what it prints. */
export async function inHome(home: string, script: string): Promise<string> {
  const { success, stdout } = await commandInHome(home, script).output();
  if (!success) throw new Error(`a benchmark step failed:\n${script}`);
  return new TextDecoder().decode(stdout);
}

/** Median milliseconds. Cases take turns, so that a slow minute slows all alike; a first round warms up. */
export async function timeCases(home: string, cases: Case[], runs: number): Promise<number[]> {
  const round = cases.map(({ before = ":", script }) =>
    `cd; { ${before} } >/dev/null; start=$EPOCHREALTIME; { ${script} } >/dev/null; print $(( EPOCHREALTIME - start ))`
  );
  // With the functions loaded, a case says `command xl` to take the wrapper.
  const script = `zmodload zsh/datetime; source $BIN/xmarks.sh; repeat ${runs + 1} {\n${round.join("\n")}\n}`;
  const seconds = (await inHome(home, script)).trim().split("\n").map(Number).slice(cases.length);
  return cases.map((_, at) => median(seconds.filter((_, nth) => nth % cases.length === at)) * 1000);
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export async function peakMegabytes(home: string, script: string): Promise<number> {
  const report = await inHome(home, `source $BIN/xmarks.sh; TIMEFMT=%M; { time ( ${script} ) >/dev/null } 2>&1`);
  // zsh 5.9 on Linux counts in megabytes.
  return Number(report.trim().split("\n").at(-1));
}
