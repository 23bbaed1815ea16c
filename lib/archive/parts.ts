import type { Keeping } from "../agents/agent.ts";
import { loadKeeping } from "../agents/registry.ts";
import { UserError } from "../core/errors.ts";
import { isWindows } from "../core/paths.ts";
import type { Session } from "../core/session.ts";
import type { Chunks, Part } from "../marks/kept/pack.ts";

export function byPath(parts: Part[]): Map<string, Part> {
  return new Map(parts.map((part) => [part.path, part]));
}

export async function sizeOf(part: Part): Promise<number> {
  let size = 0;
  for await (const chunk of part.content()) size += chunk.length;
  return size;
}

export async function keepingOf(tool: string): Promise<Keeping> {
  const keeping = await loadKeeping(tool);
  if (!keeping) throw new UserError(`sessions of "${tool}" cannot be kept or moved`);
  return keeping;
}

/** False for a path that could lead out of the agent's home, or to a file that is no part of this session. */
export function belongsTo(keeping: Keeping, path: string, sessionId: string): boolean {
  // Droid names a folder after the project, colons included. On Windows a colon would name a drive or a stream.
  const isPlain = (name: string): boolean => !/^[. ]*$|[\\\p{Cc}]/u.test(name) && !(isWindows && name.includes(":"));
  return path.split("/").every(isPlain) && keeping.accepts(path, sessionId);
}

/** True for a file to which the agent only appends, so that any other change means a loss. */
export function onlyGrows(keeping: Keeping, path: string): boolean {
  return !keeping.dump && !keeping.rewrites && keeping.isTranscript(path);
}

/** Where a kept file is, or would go, in the session's home as that is now. */
export function placeOf(keeping: Keeping, path: string, session: Session): string {
  return keeping.place?.(path, session) ?? path;
}

/** Where on disk the agent has a file of the session, or would have it. */
export function fileOf(keeping: Keeping, path: string, session: Session): string {
  return keeping.locate?.(path, session) ?? `${session.home}/${path}`;
}

/** A file's name without the folders that differ from one machine to the next. */
export function portableName(path: string, sessionId: string): string {
  const names = path.split("/");
  return names.slice(names.indexOf(sessionId)).join("/");
}

/** The bytes from `start` up to `end`. */
export async function* slice(chunks: Chunks, start: number, end: number = Infinity): AsyncGenerator<Uint8Array> {
  let at = 0;
  for await (const chunk of chunks) {
    if (at + chunk.length > start) yield chunk.subarray(Math.max(0, start - at), end - at);
    if ((at += chunk.length) >= end) return;
  }
}

export async function* afterFirstLine(chunks: Chunks): AsyncGenerator<Uint8Array> {
  let isPast = false;
  for await (const chunk of chunks) {
    const start: number = isPast ? 0 : chunk.indexOf(0x0a) + 1;
    isPast ||= start > 0;
    if (isPast) yield chunk.subarray(start);
  }
}

/** How `one` compares with `other`. `longer` and `shorter` mean that one of them begins with all of the other. */
export async function compare(one: Chunks, other: Chunks): Promise<"same" | "longer" | "shorter" | "different"> {
  const [left, right] = [filled(one), filled(other)];
  try {
    let [a, b] = [(await left.next()).value, (await right.next()).value];
    while (a && b) {
      const length = Math.min(a.length, b.length);
      for (let at = 0; at < length; at++) if (a[at] !== b[at]) return "different";
      a = length < a.length ? a.subarray(length) : (await left.next()).value;
      b = length < b.length ? b.subarray(length) : (await right.next()).value;
    }
    return a ? "longer" : b ? "shorter" : "same";
  } finally {
    await Promise.all([left.return(undefined), right.return(undefined)]);
  }
}

async function* filled(chunks: Chunks): AsyncGenerator<Uint8Array, undefined> {
  for await (const chunk of chunks) if (chunk.length > 0) yield chunk;
}
