// Times each agent's reader alone, on a large home made of copies of what its real client wrote.
import { walkSync } from "@std/fs/walk";
import { dirname, relative } from "@std/path";
import { DatabaseSync } from "node:sqlite";
import type { Agent } from "../../lib/agents/agent.ts";
import type { SessionEvent } from "../../lib/agents/events.ts";
import { loadAgent } from "../../lib/agents/registry.ts";
import { type Entry, newReading } from "../../lib/agents/source.ts";
import { makeDir, statOf } from "../../lib/core/files.ts";
import { renewed } from "./real_records.ts";
import { median, ROOT } from "./timer.ts";

const SAMPLES = {
  claude: "claude",
  pi: "pi/home/agent",
  qwen: "qwen/home/.qwen",
  kimi: "kimi/home",
  droid: "droid/dialogs",
  cline: "cline/home",
  crush: "crush/home",
};
const HOME_BYTES = 100e6;
const RUNS = 5;

export async function timeReaders(root: string): Promise<void> {
  console.log("\n| Reader | Stored, MB | Conversation, MB | ms | ms per stored MB | ms per MB of conversation |");
  console.log("|---|--:|--:|--:|--:|--:|");
  for (const [name, sample] of Object.entries(SAMPLES)) {
    const [agent, home] = [await loadAgent(name), `${root}/${name}`];
    const stored = (name === "crush" ? fillDatabase : copyFiles)(`${ROOT}tests/fixtures/${sample}`, home) / 1e6;
    let conversation = 0;
    await readAll(agent, home, agent.roots(home), (event) => conversation += textOf(event).length / 1e6);
    const times: number[] = [];
    while (times.length < RUNS) {
      const start = performance.now();
      await readAll(agent, home, agent.roots(home));
      times.push(performance.now() - start);
    }
    const time = median(times);
    const figures = [stored, conversation, time, time / stored, time / conversation];
    console.log(`| ${agent.label} | ${figures.map((figure) => figure.toFixed(1)).join(" | ")} |`);
  }
}

/** Reads as the index does. With `take`, outputs and diffs are read too. */
async function readAll(
  agent: Agent,
  home: string,
  entries: Entry[],
  take?: (event: SessionEvent) => void,
): Promise<void> {
  for (const entry of entries) {
    if (entry.kind === "folder") await readAll(agent, home, await agent.list(entry, home, console.error), take);
    else if (entry.version ?? statOf(entry.path)) {
      await agent.read({ ...newReading(entry, home, take ?? (() => {})), wantsDetails: Boolean(take) });
    }
  }
}

function textOf(event: SessionEvent): string {
  if (event.kind === "prompt" || event.kind === "reply") return event.text;
  if (event.kind === "command" || event.kind === "outcome") return (event.command ?? "") + (event.printed ?? "");
  return event.kind === "edit" ? event.diff ?? "" : "";
}

/** Returns the number of bytes written, as `fillDatabase` does. */
function copyFiles(sample: string, home: string): number {
  const files = Array.from(walkSync(sample, { includeDirs: false, skip: [/payloads|expected/] }))
    .map(({ path }) => [relative(sample, path), Deno.readTextFileSync(path)]);
  let bytes = 0;
  for (let copy = 0; bytes < HOME_BYTES; copy++) {
    const ids = new Map<string, string>();
    // Cline's ids begin with a clock.
    const renew = (text: string): string =>
      renewed(text, ids, 0).replace(/\d{13}(?=_\w{5}\b)/g, (time) => String(Number(time) + copy));
    for (const [path, text] of files) {
      makeDir(dirname(`${home}/${renew(path)}`));
      Deno.writeTextFileSync(`${home}/${renew(path)}`, renew(text));
      bytes += text.length;
    }
  }
  return bytes;
}

function fillDatabase(sample: string, home: string): number {
  const project = `${home}/shop`;
  const local = (name: string): string => Deno.readTextFileSync(`${sample}/${name}`).replaceAll("/home/dev", home);
  makeDir(`${project}/.crush`);
  Deno.writeTextFileSync(`${home}/projects.json`, local("projects.json"));
  const [database, dump] = [new DatabaseSync(`${project}/.crush/crush.db`), local("crush.sql")];
  const rows = dump.match(/^INSERT INTO "(?:messages|sessions)".*$/gm)!.join("\n");
  database.exec(`PRAGMA foreign_keys = OFF; ${dump}; BEGIN`);
  for (let bytes = 0; bytes < HOME_BYTES; bytes += rows.length) database.exec(renewed(rows, new Map(), 0));
  database.exec("COMMIT");
  database.close();
  return Deno.statSync(`${project}/.crush/crush.db`).size;
}
