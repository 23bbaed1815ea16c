import type { Keeping } from "../agents/agent.ts";
import { isLive } from "../agents/live.ts";
import { findAgent } from "../agents/registry.ts";
import { commandOf } from "../agents/shared/launch.ts";
import { fileChunks } from "../agents/shared/lines.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { linkTarget, makeDir, openPrivate, readText, removePath, statOf, toText, writeAll } from "../core/files.ts";
import { dirname, withTilde } from "../core/paths.ts";
import { clip, oneLine } from "../core/text.ts";
import { warn } from "../core/warnings.ts";
import type { Session } from "../index/query/sessions.ts";
import { asWriter, copyFile, damageReport, withScratch } from "../marks/kept/folder.ts";
import { Damage, readPack } from "../marks/kept/pack.ts";
import { belongsTo, compare, keepingOf, onlyGrows, type Part, placeOf } from "./parts.ts";
import { type Keepable, presentFiles } from "./present.ts";

export interface Restored {
  /** A transcript of the session that is now in place. */
  transcript?: string;
  /** How many files had to be written. */
  written: number;
}

/** Gives the agent back whatever it lacks of the kept copy: all of that, or nothing if any of it is damaged. */
export async function restoreSession(session: Session): Promise<Restored> {
  const keeping = keepingOf(session.tool);
  const copy = copyFile(session.id);
  try {
    using file = Deno.openSync(copy);
    const parts = readPack(file).parts.filter(({ path }) => belongsTo(keeping, path, session.id));
    if (keeping.load) return session.transcript ? { written: 0 } : await load(keeping, session, parts[0]);
    const written = await putInPlace(keeping, session, parts);
    const first = parts.find(({ path, ancestor }) => !ancestor && keeping.isTranscript(path));
    return { transcript: first && `${session.home}/${placeOf(keeping, first.path, session)}`, written };
  } catch (error) {
    const cause = error instanceof Damage ? damageReport(copy, error) : messageOf(error);
    if (!session.transcript) throw new UserError(`cannot restore ${session.hash}: ${cause}`);
    warn(`nothing was restored: ${cause}`);
    return { written: 0 };
  }
}

/** Copies the session's files to where the agent looks for them in `session.dir`, if that is another place. */
export async function relocateSession(session: Keepable): Promise<void> {
  const keeping = findAgent(session.tool)?.keeping;
  if (!keeping) return;
  const { parts } = await presentFiles(session);
  // A database puts the session in the directory from which it is loaded.
  if (keeping.load && parts.length > 0) await load(keeping, session, parts[0]);
  const misplaced = parts.filter(({ path }) => placeOf(keeping, path, session) !== path);
  // One by one, because files from several earlier directories can have one place.
  for (const part of misplaced) await putInPlace(keeping, session, [part]);
}

async function putInPlace(keeping: Keeping, session: Session, parts: (Part & { size?: number })[]): Promise<number> {
  const lacking = async (): Promise<Map<string, Part>> => {
    const targets = new Map<string, Part>();
    for (const part of parts) {
      const path = placeOf(keeping, part.path, session);
      if (await isLacking(keeping, session, path, part)) targets.set(linkTarget(`${session.home}/${path}`), part);
    }
    return targets;
  };
  if ((await lacking()).size === 0) return 0;
  return asWriter(async () => {
    const targets = await lacking();
    const sizes = new Map([...targets.keys()].map((target) => [target, statOf(target)?.size]));
    const temporary = (target: string): string => `${target}.xmarks-new`;
    try {
      for (const [target, part] of targets) await writePart(temporary(target), part);
      // The main transcript is first in a pack. It comes last here, so that it never appears without the rest.
      for (const target of [...targets.keys()].reverse()) {
        if (statOf(target)?.size === sizes.get(target)) Deno.renameSync(temporary(target), target);
      }
    } finally {
      for (const target of targets.keys()) removePath(temporary(target));
    }
    return targets.size;
  });
}

/** A file is lacking if it is missing, or if it is a closed transcript with no more than the start of the part. */
async function isLacking(
  keeping: Keeping,
  session: Session,
  path: string,
  { size = Infinity, content }: Part & { size?: number },
): Promise<boolean> {
  const file = `${session.home}/${path}`;
  const info = statOf(file);
  if (!info) return true;
  if (info.size >= size || !onlyGrows(keeping, path) || keeping.unpack?.(session.home, path)) return false;
  const relation = await compare(fileChunks(file, 0), content());
  if (relation === "different") warn(`${withTilde(file)} differs from its kept copy; move it away to restore that`);
  return relation === "shorter" && !isLive(session);
}

async function writePart(path: string, part: Part): Promise<void> {
  makeDir(dirname(path));
  removePath(path);
  using file = openPrivate(path, { write: true, createNew: true });
  for await (const chunk of part.content()) writeAll(file, chunk);
  file.syncSync();
}

function load(keeping: Keeping, session: Session, dump: Part): Promise<Restored> {
  return withScratch(async (scratch) => {
    const file = `${scratch}/dump.json`;
    await writePart(file, dump);
    const { argv, env } = keeping.load!(session, file);
    for (const piece of keeping.pieces!(readText(file)!)) {
      Deno.writeTextFileSync(file, piece);
      const { success, stderr } = await commandOf(argv, env, { cwd: session.dir, stdin: "null" }).output();
      if (!success) throw new UserError(`${argv[0]} refused it: ${clip(oneLine(toText(stderr)), 300)}`);
    }
    return { transcript: `${session.home}/${dump.path}`, written: 1 };
  });
}
