// Pi runs a session in the directory that its header names, and has no flag for another. So the header must change.
import { UserError } from "../../core/errors.ts";
import { makeDir, statOf, toBytes, writeAtomic } from "../../core/files.ts";
import { asText } from "../../core/json.ts";
import { basename, comparablePath, dirname, portable, realPath } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import { folderOf, headerOf } from "./layout.ts";

const NEWLINE = 0x0a;

/** Makes `session.dir` the directory in which Pi runs and lists the session. Gives the transcript's path afterwards. */
export function moveToItsDir({ hash, home, dir, transcript = "" }: Session): string {
  const { firstCwd, ...header } = headerOf(transcript);
  const cwd = asText(header.cwd);
  const placeOf = (path: string): string => comparablePath(realPath(portable(path)));
  if (!dir || !cwd || placeOf(cwd) === placeOf(dir)) return transcript;

  // The first directory stays on record, so that the file still belongs there on the machine that it came from.
  const first = asText(firstCwd) ?? cwd;
  const changed = portable(first) === dir ? { ...header, cwd: first } : { ...header, cwd: dir, firstCwd: first };
  const bytes = Deno.readFileSync(transcript);
  const content = [toBytes(JSON.stringify(changed)), bytes.subarray(bytes.indexOf(NEWLINE))];
  if (statOf(transcript)?.size !== bytes.length) throw new UserError(`Pi is writing to ${hash}; end it there first`);
  writeAtomic(transcript, content, "keep");

  const target = `${home}/${folderOf(dir)}/${basename(transcript)}`;
  if (dirname(dirname(transcript)) !== `${home}/sessions` || statOf(target)) return transcript;
  makeDir(dirname(target));
  Deno.renameSync(transcript, target);
  return target;
}
