import { loadAgent } from "../agents/registry.ts";
import { newReading } from "../agents/source.ts";
import type { Version } from "../marks/kept/pack.ts";
import { keepingOf, portableName } from "./parts.ts";

/** A prompt, reply or command, as far as it takes to recognise it in another version of the session. */
export interface Utterance {
  time: number;
  /** This stays the same under another session id, and after a secret in the text was masked. */
  key: string;
}

/**
 * What was said in the main conversation, earliest first. The lines that an agent adds on opening and closing a session
 * are not among it.
 */
export async function saidIn({ manifest: { tool, id }, parts }: Version, home: string): Promise<Utterance[]> {
  const said: Utterance[] = [];
  const keeping = await keepingOf(tool);
  for (const part of parts.filter(({ path, ancestor }) => !ancestor && keeping.isTranscript(path))) {
    const path = `${home}/${part.path}`;
    const found: Utterance[] = [];
    const reading = newReading({ path, kind: "file", session: id }, home, (event) => {
      if (event.kind !== "prompt" && event.kind !== "reply" && event.kind !== "command") return;
      const key = event.key.replace(path, portableName(part.path, id)).replaceAll(id, "");
      found.push({ time: event.time, key: `${event.kind} ${event.time} ${key}` });
    });
    reading.content = ReadableStream.from(part.content());
    await (await loadAgent(tool)).read(reading);
    if (!reading.facts.subagent) found.forEach((each) => said.push(each));
  }
  return said.sort(inOrder);
}

export function inOrder(one: Utterance, other: Utterance): number {
  return one.time - other.time || (one.key < other.key ? -1 : 1);
}

/** The earliest of `said` that `other` lacks. */
export function firstBeyond(said: Utterance[], other: Utterance[]): Utterance | undefined {
  const known = new Set(other.map(({ key }) => key));
  return said.find(({ key }) => !known.has(key));
}
