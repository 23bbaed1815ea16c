// Times the installed commands on synthetic homes, and prints Markdown. docs/performance.md has the method.
import { Args } from "../lib/cli/args.ts";
import { namesIn, statOf } from "../lib/core/files.ts";
import { addRows, prepareCases } from "./bench/cases.ts";
import { checkAnswers, makeCorpus, prepareHome } from "./bench/corpus.ts";
import { timeMcpSearch } from "./bench/mcp.ts";
import { timeReaders } from "./bench/readers.ts";
import { writeRealRecords } from "./bench/real_records.ts";
import { type Case, peakMegabytes, ROOT, timeCases } from "./bench/timer.ts";

const args = new Args(Deno.args, [
  { name: "sessions", value: "N,N" },
  { name: "seed", value: "N" },
  { name: "runs", value: "N" },
  { name: "only", value: "REGEX" },
  { name: "real-records" },
  { name: "readers" },
]);
const sizes = (args.text("sessions") ?? "20,2000,20000").split(",").map(Number);
const seed = args.count("seed") ?? Math.floor(Math.random() * 1e6);
const only = new RegExp(args.text("only") ?? "");
const runs = args.count("runs") ?? 21;
const FIRST_RANKED = "xf -b schema migraton";
const MCP_SEARCHES = { "misspelt word": "zorblx", "question": "how did we fix the schema migration" };
// Two copies of one binary can start 10% apart, so F uses the one that the commands use.
const installedDeno = [`${ROOT}build/test/lib/xmarks/deno`].find(statOf) ?? Deno.execPath();
const form = installedDeno === Deno.execPath() ? "compiled" : "scripts";

console.log(`${form}, Deno ${Deno.version.deno}, ${navigator.hardwareConcurrency} cores, seed ${seed}`);
if (args.has("readers")) await inNewHome(timeReaders);
else {for (const size of sizes) {
    await inNewHome((home) => (args.has("real-records") ? timeRealRecords : benchmark)(home, size));
  }}

async function inNewHome(measure: (home: string) => Promise<void>): Promise<void> {
  const root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "xmarks-bench-" }));
  try {
    await measure(`${root}/home`);
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
}

async function timeRealRecords(home: string, size: number): Promise<void> {
  writeRealRecords(home, size);
  await timeFirstIndex(home, size, await prepareHome(home));
}

async function timeFirstIndex(home: string, size: number, bytes: number): Promise<void> {
  const dropIndex = "rm -rf ~/.cache/xmarks";
  const [cat, rg, first, firstRanked] = await timeCases(home, [
    { name: "cat", script: "xargs -0 cat <~/transcripts" },
    { name: "rg", script: "rg -il zorblax ~/.claude* ~/.codex || true" },
    { name: "first index", before: dropIndex, script: "xl" },
    { name: "first ranked search", before: dropIndex, script: FIRST_RANKED },
  ], Math.min(runs, 3));
  const firstMemory = await peakMegabytes(home, `${dropIndex}; ${FIRST_RANKED}`);
  const cache = `${home}/.cache/xmarks`;
  const share = 100 * namesIn(cache).reduce((sum, name) => sum + Deno.statSync(`${cache}/${name}`).size, 0) / bytes;
  console.log(
    `\n${size} sessions, ${(bytes / 1e6).toFixed(0)} MB. cat ${cat.toFixed(0)} ms, rg ${rg.toFixed(0)} ms. ` +
      `First index ${first.toFixed(0)} ms = ${(first / cat).toFixed(1)} × cat. ` +
      `First xf -b ${firstRanked.toFixed(0)} ms = ${(firstRanked / cat).toFixed(1)} × cat, in ${firstMemory} MB; ` +
      `the cache is ${share.toFixed(1)}% of the transcripts.`,
  );
}

async function benchmark(home: string, size: number): Promise<void> {
  const corpus = await makeCorpus(home, size, seed);
  await timeFirstIndex(home, size, corpus.bytes);
  await checkAnswers(corpus);
  console.log("\n| Command | ms | × F | MB |\n|---|--:|--:|--:|");
  const empty: Case = { name: "F: an empty deno run", script: `'${installedDeno}' run ~/empty.js` };
  await addRows(corpus);
  for (const [name, query] of Object.entries(MCP_SEARCHES).filter(([name]) => only.test(`MCP search, ${name}`))) {
    const [[floor], time] = [await timeCases(home, [empty], runs), await timeMcpSearch(home, query, runs)];
    console.log(`| MCP search, ${name} | ${time.toFixed(1)} | ${(time / floor).toFixed(2)} | |`);
  }
  for await (const group of prepareCases(corpus)) {
    const cases = [empty, ...group.filter(({ name }) => only.test(name))];
    if (cases.length === 1) continue;
    const times = await timeCases(home, cases, runs);
    for (const [at, { name, script, before = ":" }] of cases.entries()) {
      const memory = await peakMegabytes(home, `${before}; ${script}`);
      console.log(`| ${name} | ${times[at].toFixed(1)} | ${(times[at] / times[0]).toFixed(2)} | ${memory} |`);
    }
  }
}
