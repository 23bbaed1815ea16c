import { walkSync } from "@std/fs/walk";
import { statOf } from "../../lib/core/files.ts";
import { env } from "../../lib/core/paths.ts";
import { writeSimpleCorpus } from "./simple_corpus.ts";
import { inHome, ROOT } from "./timer.ts";

/** One session's right answers, from the generator's truth.json. */
export interface Truth {
  id: string;
  tool: string;
  dir: string;
  file: string;
  prompts: number;
  commands: number;
  jobs: number;
  rare_in: string | null;
  cjk_in_prompt: boolean;
}

export interface Corpus {
  home: string;
  bytes: number;
  sessions: Truth[];
}

/** Uses the generator in MAKE_CORPUS or beside the checkout, else a simpler one of our own. */
export async function makeCorpus(home: string, size: number, seed: number): Promise<Corpus> {
  const generator = env("MAKE_CORPUS") ?? `${ROOT}../shared/tools/make-corpus`;
  if (statOf(generator)) {
    const args = [generator, home, "--sessions", String(size), "--seed", String(seed)];
    await new Deno.Command(`${ROOT}.toolchain/tools/bin/node`, { args, stderr: "inherit" }).output();
  } else writeSimpleCorpus(home, size, seed);
  const { sessions } = JSON.parse(Deno.readTextFileSync(`${home}/truth.json`));
  return { home, sessions, bytes: await prepareHome(home) };
}

/** Writes the files that `cat` and F are timed with, and returns the transcripts' size. */
export async function prepareHome(home: string): Promise<number> {
  const files = Array.from(walkSync(home, { exts: [".jsonl"] }), ({ path }) => path);
  Deno.writeTextFileSync(`${home}/transcripts`, files.join("\0"));
  Deno.writeTextFileSync(`${home}/empty.js`, "");
  await inHome(home, "mkdir -p .claude .codex; sync");
  return files.reduce((sum, path) => sum + Deno.statSync(path).size, 0);
}

/** A time means nothing if the answer is wrong. */
export async function checkAnswers({ home, sessions }: Corpus): Promise<void> {
  const ids = (times: (truth: Truth) => number | boolean): string[] =>
    sessions.flatMap((truth) => Array(Number(times(truth))).fill(truth.id));
  const checks: [command: string, fields: string[], expected: string[]][] = [
    ["xl -a", ["dir", "prompts"], sessions.map(({ id, dir, prompts }) => `${id} ${dir} ${prompts}`)],
    ["xf zorblax", [], ids(({ rare_in }) => rare_in === "prompt")],
    ["xf -a zorblax", [], ids(({ rare_in }) => rare_in === "prompt" || rare_in === "reply")],
    ["xf 会议", [], ids(({ cjk_in_prompt }) => cjk_in_prompt)],
    ["xj -a", [], ids(({ jobs }) => jobs)],
    ["xr -n 99999999", [], ids(({ commands }) => commands)],
  ];
  for (const [command, fields, expected] of checks) {
    const lines = (await inHome(home, `${command} --json 2>/dev/null || true`)).split("\n").filter(Boolean);
    const found = lines.map((line) => JSON.parse(line)).map((row) =>
      ["session_id", ...fields].map((name) => row[name]).join(" ")
    );
    if (found.sort().join() !== expected.sort().join()) throw new Error(`${command} does not agree with truth.json`);
  }
}
