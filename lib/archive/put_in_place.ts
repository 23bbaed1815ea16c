// Writes a session's files into the agent's home, or loads them into its database.
import type { Keeping } from "../agents/agent.ts";
import { commandOf } from "../agents/shared/launch.ts";
import { UserError } from "../core/errors.ts";
import { linkTarget, makeDir, openPrivate, readText, removePath, statOf, toText, writeAll } from "../core/files.ts";
import { dirname } from "../core/paths.ts";
import type { Session } from "../core/session.ts";
import { clip, fingerprint, oneLine } from "../core/text.ts";
import type { Part } from "../marks/kept/pack.ts";
import { asWriter, withScratch } from "../marks/kept/writers.ts";
import { fileOf, keepingOf, placeOf } from "./parts.ts";

export interface Restored {
  /** A transcript of the session that is now in place. */
  transcript?: string;
  /** How many files had to be written. */
  written: number;
}

/** Writes the parts that `isLacking` picks. It is given each with its place in the agent's home. */
export async function putInPlace<P extends Part>(
  session: Session,
  parts: P[],
  isLacking: (part: P, path: string) => boolean | Promise<boolean>,
): Promise<Restored> {
  const keeping = await keepingOf(session.tool);
  if (parts.length === 0) return { written: 0 };
  if (keeping.dump) return load(keeping, session, parts[0]);
  const first = parts.find(({ path, ancestor }) => !ancestor && keeping.isTranscript(path));
  const transcript = first && fileOf(keeping, placeOf(keeping, first.path, session), session);
  const lacking: Parameters<typeof writeAllOrNone>[0] = [];
  const compressed: string[] = [];
  // This session's lock does not keep another fork from restoring the same ancestor.
  const suffixFor = ({ ancestor }: Part): string => ancestor ? `.${fingerprint(session.id)}` : "";
  for (const part of parts) {
    const path = placeOf(keeping, part.path, session);
    const plain = keeping.unpack?.(session.home, path)?.path;
    const target = linkTarget(fileOf(keeping, plain ?? path, session));
    const size = statOf(target)?.size;
    if (!await isLacking(part, path)) continue;
    lacking.push({ part, target, size, temporary: `${target}${suffixFor(part)}.xmarks-new` });
    if (plain) compressed.push(fileOf(keeping, path, session));
  }
  if (lacking.length > 0) await asWriter(session.id, () => writeAllOrNone(lacking));
  compressed.forEach(removePath);
  if (lacking.length > 0) keeping.placed?.(session);
  return { transcript, written: lacking.length };
}

async function writeAllOrNone(
  files: { part: Part; target: string; size?: number; temporary: string }[],
): Promise<void> {
  try {
    for (const { temporary, part } of files) await writePart(temporary, part);
    // The main transcript is first in a pack. It comes last here, so that it never appears without the rest.
    for (const { temporary, target, size } of files.toReversed()) {
      // The agent may have written to the file meanwhile.
      if (statOf(target)?.size === size) Deno.renameSync(temporary, target);
    }
  } finally {
    for (const { temporary } of files) removePath(temporary);
  }
}

async function writePart(path: string, part: Part): Promise<void> {
  makeDir(dirname(path));
  removePath(path);
  using file = openPrivate(path, { write: true, createNew: true });
  for await (const chunk of part.content()) writeAll(file, chunk);
  file.syncSync();
}

function load(keeping: Keeping, session: Session, dump: Part): Promise<Restored> {
  return withScratch(session.id, async (scratch) => {
    const file = `${scratch}/dump.json`;
    await writePart(file, dump);
    if (keeping.store) return { transcript: await keeping.store(session, readText(file)!), written: 1 };
    const { argv, env } = keeping.load!(session, file);
    for (const piece of keeping.pieces!(readText(file)!)) {
      Deno.writeTextFileSync(file, piece);
      const { success, stderr } = await commandOf(argv, env, { cwd: session.dir, stdin: "null" }).output();
      if (!success) throw new UserError(`${argv[0]} refused it: ${clip(oneLine(toText(stderr)), 300)}`);
    }
    return { transcript: `${session.home}/${dump.path}`, written: 1 };
  });
}
