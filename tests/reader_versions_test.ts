// The index reads an agent's files again only when its reader's version rises. So a reader that gives something else
// for the same files needs a new version, and that version needs its digest in the agent's samples.ts.
import { assertEquals } from "@std/assert";
import { createHash } from "node:crypto";
import { type Entry, newReading, type Reader } from "../lib/agents/source.ts";
import { allSamples, copyHome } from "./agents/samples.ts";
import { test, toLines } from "./support/sandbox.ts";

async function outputOf(source: Reader, entry: Entry, home: string): Promise<unknown[]> {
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

for (const [agent, samples] of await allSamples()) {
  test(`${agent.name}'s reader gives what its version has always given`, async (box) => {
    const output = [];
    for (const fixture of samples.homes) {
      await copyHome(box, samples, fixture, fixture);
      await box.ok(["find", ".", "-exec", "touch", "-d", "2026-08-02T12:00:00Z", "{}", "+"]);
      const home = box.path(fixture);
      for (const root of agent.roots(home)) output.push(...await outputOf(agent, root, home));
    }
    const text = toLines(output).replaceAll(box.home, "~");
    assertEquals(["prompt", "reply", "command"].filter((kind) => !text.includes(`"kind":"${kind}"`)), []);
    const digest = createHash("sha256").update(text).digest("hex").slice(0, 12);
    assertEquals(digest, samples.digests[agent.version - 1], `raise its version, and add ${digest} to its list`);
  });
}
