// What the two sides of a sync tell each other. Whatever arrives goes through one of the checks here.
import { canBeKept, findAgent } from "../agents/registry.ts";
import { SESSION_ID } from "../archive/bundle.ts";
import { UserError } from "../core/errors.ts";
import { asArray, asInteger, asObject, asText } from "../core/json.ts";
import { type Manifest, manifestOf } from "../marks/kept/pack.ts";
import type { FileState } from "./ledger.ts";
import { checkedMarks, type Marks } from "./marks.ts";
import type { Surveyed } from "./side.ts";
import { textsIn } from "./state_files.ts";

/**
 * A list of what one side would send. It holds only digests, so it reveals nothing about sessions that the other side
 * does not get.
 */
export interface Listing {
  /** For each session the fingerprint of its key, its digest, and whether it is only for a side that knows it. */
  sessions: [print: number, digest: number, isBare: 0 | 1][];
  /** The hashes of handoff logs. */
  logs: string[];
}

/** All that a side has of a session, apart from the content of its files. */
export interface Offer {
  manifest: Manifest;
  marks: Marks;
  files: FileState[];
  edits: string[];
  knownEdits: string[];
  /** True if the offer only removes marks, because the session is deleted or the filters leave it out. */
  isBare: boolean;
  /** The fingerprints of a deleted session's messages, which keep them out of its forks. */
  records: number[];
}

/** A request for a session's files. It says how much of each the asker has, so that only the rest is sent. */
export interface Want {
  key: string;
  has: Pick<FileState, "name" | "size" | "hash">[];
}

export function malformed(what: string): UserError {
  return new UserError(`the other side sent ${what} that xmarks does not write`);
}

export function numbersIn(value: unknown): number[] {
  return asArray(value).flatMap((each) => asInteger(each) ?? []);
}

export function checkedListing(value: unknown): Listing {
  const { sessions, logs } = asObject(value);
  if (!asArray(sessions).every((each) => numbersIn(each).length === 3)) throw malformed("a list");
  return { sessions: asArray(sessions) as Listing["sessions"], logs: textsIn(logs) };
}

export function checkedSurvey(value: unknown): Surveyed {
  const [digest, state] = [asObject(value).digest, asObject(value).state].map(asInteger);
  if (digest === undefined) throw malformed("a survey");
  return { digest, state };
}

function checkedFiles(value: unknown): FileState[] {
  return asArray(value).map(asObject).map(({ name, size, hash, isTranscript }) => {
    if (!asText(name) || !asText(hash) || (asInteger(size) ?? -1) < 0) throw malformed("a list of files");
    return { name, size, hash, isTranscript: isTranscript === true } as FileState;
  });
}

/** Undefined for a session of an agent that only a later version knows. */
export function checkedOffer(value: unknown): Offer | undefined {
  const fields = asObject(value);
  const manifest = manifestOf(asObject(fields.manifest));
  if (!SESSION_ID.test(manifest.id)) {
    throw new UserError(`${JSON.stringify(manifest.id)} cannot be the id of a session`);
  }
  return findAgent(manifest.tool) && {
    manifest,
    marks: checkedMarks(fields.marks),
    files: canBeKept(manifest.tool) ? checkedFiles(fields.files) : [],
    edits: textsIn(fields.edits),
    knownEdits: textsIn(fields.knownEdits),
    isBare: fields.isBare === true,
    records: numbersIn(fields.records),
  };
}

export function checkedWants(value: unknown): Want[] {
  return asArray(value).map(asObject).map(({ key, has }) => ({ key: String(key), has: checkedFiles(has) }));
}

/** What one listing has that the other does not. */
export function beyond(one: Listing, other: Listing): Listing {
  const [digests, logs] = [new Map(other.sessions.map(([print, digest]) => [print, digest])), new Set(other.logs)];
  return {
    sessions: one.sessions.filter(([print, digest]) => digests.get(print) !== digest),
    logs: one.logs.filter((hash) => !logs.has(hash)),
  };
}
