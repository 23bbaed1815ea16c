// The index reads an agent's files again only when its reader's version rises. So a reader that gives something else
// for the same files needs a new version, and that version needs its digest here.
import { assertEquals } from "@std/assert";
import { createHash } from "node:crypto";
import { AGENTS } from "../lib/agents/registry.ts";
import { type Entry, newReading, type Source } from "../lib/agents/source.ts";
import { type Sandbox, test, toLines } from "./support/sandbox.ts";

/** The digest of each version, from 1 on. Add to a list; never change what is in it. */
const DIGESTS: Record<string, string[]> = {
  claude: ["99dde47f4958", "5b3b8a4c5aa2"],
  codex: ["0fa1b6e1b385", "99ebd0afda4d"],
  gemini: ["90a3eef7d7cd", "d8592268310f"],
  opencode: ["80fd1c783eaa", "77e6f02cc0d9"],
  copilot: ["bcd9793910c2", "000178844ec1"],
  cursor: ["c916747de471", "8a4c116d49ea"],
  antigravity: ["98f1eaea8ca0", "8cf3bd7d7072"],
};

const HOMES: Record<string, string[]> = {
  claude: ["claude"],
  codex: ["codex/home", "codex/home-cold", "codex/home-legacy"],
  gemini: ["gemini/home/.gemini", "gemini/home-migrated/.gemini"],
  opencode: ["opencode/home/.local/share/opencode"],
  copilot: ["copilot/home"],
  cursor: ["cursor/home"],
  antigravity: ["antigravity/home"],
};

async function outputOf(source: Source, entry: Entry, home: string): Promise<unknown[]> {
  if (entry.kind === "folder") {
    const children = await source.list(entry, home, () => {});
    return (await Promise.all(children.map((child) => outputOf(source, child, home)))).flat();
  }
  const events: unknown[] = [];
  const reading = newReading(entry, home, (event) => events.push(event));
  try {
    await source.read(reading);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
  return events.length > 0 ? [entry.path, reading.facts, ...events] : [];
}

async function copyOf(box: Sandbox, fixture: string) {
  box.copyFixture(fixture, fixture);
  await box.ok(["find", fixture, "-exec", "touch", "-d", "2026-08-02T12:00:00Z", "{}", "+"]);
  return box.path(fixture);
}

for (const agent of AGENTS) {
  test(`${agent.name}'s reader gives what its version has always given`, async (box) => {
    const output = [];
    for (const fixture of HOMES[agent.name]) {
      const home = await copyOf(box, fixture);
      for (const root of agent.roots(home)) output.push(...await outputOf(agent, root, home));
    }
    const text = toLines(output).replaceAll(box.home, "~");
    assertEquals(["prompt", "reply", "command"].filter((kind) => !text.includes(`"kind":"${kind}"`)), []);
    const digest = createHash("sha256").update(text).digest("hex").slice(0, 12);
    assertEquals(digest, DIGESTS[agent.name][agent.version - 1], `raise its version, and add ${digest} to its list`);
  });
}
