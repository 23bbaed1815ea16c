// Follows a session's files from one sync to the next.
import { retentionOf } from "../agents/registry.ts";
import { withExactFiles } from "../archive/exact.ts";
import { type Gathered, isTorn } from "../archive/gather.ts";
import { afterFirstLine, keepingOf, onlyGrows, portableName, slice } from "../archive/parts.ts";
import { UserError } from "../core/errors.ts";
import { birthOf, statOf } from "../core/files.ts";
import type { Session, SessionName } from "../core/session.ts";
import { stampAt } from "../core/stamps.ts";
import { fingerprint } from "../core/text.ts";
import { DAY } from "../core/time.ts";
import { copyFile, type EarlierCopy, manifestAt } from "../marks/kept/folder.ts";
import type { Chunks, Part, Version } from "../marks/kept/pack.ts";
import type { Store } from "../store/store.ts";
import type { Entry, FileState } from "./ledger.ts";

const HASH_LENGTH = 24;

type Measure = Pick<FileState, "size" | "hash">;

/** Passes the chunks on, and gives their size and hash at the end. */
async function* measuring(chunks: Chunks): AsyncGenerator<Uint8Array, Measure> {
  const hash = (await import("node:crypto")).createHash("sha256");
  let size = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    size += chunk.length;
    yield chunk;
  }
  return { size, hash: hash.digest("hex").slice(0, HASH_LENGTH) };
}

async function measure(chunks: Chunks): Promise<Measure> {
  for (const steps = measuring(chunks);;) {
    const { done, value } = await steps.next();
    if (done) return value;
  }
}

/** Passes the chunks on, and throws after the last one if they are not the file that was offered. */
export async function* verified(chunks: Chunks, { hash }: Measure): AsyncGenerator<Uint8Array> {
  if ((yield* measuring(chunks)).hash !== hash) throw new UserError("it changed while it was sent; sync again");
}

export async function beginsWith(part: Part, { size, hash }: Measure): Promise<boolean> {
  return (await measure(slice(part.content(), 0, size))).hash === hash;
}

/** The session's own files by their portable names. Of two with one name, the first is the one in use. */
export function byName({ manifest, parts }: Version): Map<string, Part> {
  const own = parts.filter(({ ancestor }) => !ancestor);
  const groups = Map.groupBy(own, ({ path }) => portableName(path, manifest.id));
  return new Map(Array.from(groups, ([name, [first]]) => [name, first]));
}

/**
 * A stamp that changes when the session's files do. For a session in a database, it is made from the session's own
 * facts instead.
 */
export function pathStampOf({ transcript, updated, prompts, kept }: Partial<Session>, paths: string[]): number {
  return fingerprint(`${transcript ? [transcript, updated, prompts, kept] : ""} ${paths.map(stampAt)}`);
}

/** Reads the files into the entry, and notes what the user has cut out of them. `earlier` are the archive's. */
export function lookAtFiles(store: Store, session: Session, entry: Entry, earlier: EarlierCopy[]): Promise<void> {
  return withExactFiles(store, session, async (gathered, paths) => {
    const pathStamp = pathStampOf(session, paths);
    const parts = byName(gathered);
    const keeping = await keepingOf(session.tool);
    const files: FileState[] = [];
    for (const [name, { path, content }] of parts) {
      const isTranscript = keeping.isTranscript(path);
      const body = isTranscript && keeping.rewritesFirstLine ? await measure(afterFirstLine(content())) : undefined;
      files.push({ name, ...await measure(content()), isTranscript, body });
    }
    const editedAfter = entry.isChanging ? undefined : await lastMessageBeforeEdit(gathered, entry, earlier);
    if (editedAfter !== undefined) {
      const edit = `${editedAfter} ${files[0]?.hash}`;
      entry.edits = [...entry.edits ?? [], edit].sort();
      entry.knownEdits = [...entry.knownEdits ?? [], edit].sort();
    }
    const had = [...entry.dropped ?? [], ...entry.isChanging ? [] : entry.files?.map(({ name }) => name) ?? []];
    const dropped = had.filter((name) => !parts.has(name));
    Object.assign(entry, {
      files,
      paths,
      pathStamp,
      updated: session.updated,
      home: session.transcript ? [session.home, birthOf(session.home)] : undefined,
      dropped: dropped.length > 0 ? dropped : undefined,
      loss: undefined,
      // The agent may still add other messages than those in the copy that is waiting for it.
      isChanging: gathered.isAhead || undefined,
    });
  });
}

/** If a transcript was edited and has not just grown, this gives the time of its last message before the edit. */
async function lastMessageBeforeEdit(
  gathered: Gathered,
  entry: Entry,
  earlier: EarlierCopy[],
): Promise<number | undefined> {
  const { manifest, leftOut } = gathered;
  const keeping = await keepingOf(manifest.tool);
  if (!entry.files && !keeping.dump) {
    // Before the first sync, only the archive can tell.
    const copy = earlier.length > 0 || leftOut ? copyFile(manifest) : "";
    const before = leftOut === "superseded"
      ? copy
      : earlier.findLast(({ of, isSuperseded }) => isSuperseded && of === copy)?.path;
    return before && !entry.edits ? manifestAt(before)?.updated : undefined;
  }
  const parts = byName(gathered);
  for (const old of entry.files ?? []) {
    const part = parts.get(old.name);
    if (!part || !onlyGrows(keeping, part.path)) continue;
    const compared = old.body ? { ...part, content: () => afterFirstLine(part.content()) } : part;
    if (!await beginsWith(compared, old.body ?? old) && !await isTorn(part)) return entry.updated ?? 0;
  }
}

/**
 * Notes that the files have gone, and whether the user wanted that. If it was an accident, the next sync brings them
 * back.
 */
export function noteLoss(name: SessionName, entry: Entry): void {
  const [home, born] = entry.home ?? [];
  const isAccident = statOf(copyFile(name)) !== undefined || (home !== undefined && birthOf(home) !== born);
  const { days = 0, byCount } = home ? retentionOf({ tool: name.tool, home }) : {};
  const isEarly = home && !byCount && Date.now() < (entry.updated ?? 0) + days * DAY;
  forgetFiles(entry);
  entry.loss = isAccident ? undefined : isEarly ? "removed" : "expired";
}

export function forgetFiles(entry: Entry): void {
  for (const field of ["files", "paths", "pathStamp", "home", "dropped"] as const) delete entry[field];
}

/** Whether these files of another machine's may add to ours. */
export function isBehind({ files = [], dropped = [] }: Entry, theirs: FileState[]): boolean {
  return theirs.some(({ name, size, hash, isTranscript }) => {
    const own = files.find((each) => each.name === name);
    return own ? isTranscript && own.hash !== hash && size > 0 : !dropped.includes(name);
  });
}
