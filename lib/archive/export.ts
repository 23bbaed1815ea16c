import { UserError } from "../core/errors.ts";
import { homeDir } from "../core/paths.ts";
import { copyFile, openCopy, withScratch } from "../marks/kept/folder.ts";
import { rangeOf, readPack, writePack } from "../marks/kept/pack.ts";
import { BUNDLE_END, Limits } from "./bundle.ts";
import { gather } from "./gather.ts";
import { type Keepable, presentFiles } from "./present.ts";

/** Passes a bundle of these sessions to `write`, piece by piece. */
export async function exportSessions(sessions: Keepable[], write: (data: Uint8Array | string) => void): Promise<void> {
  const limits = new Limits();
  for (const session of sessions) {
    using file = await packed(session);
    const pack = readPack(file);
    limits.add(pack);
    for (const chunk of rangeOf(file, 0, pack.end)) write(chunk);
  }
  write(BUNDLE_END);
}

/** The file stays readable once its name is gone, so a slow reader does not hold up the archive. */
function packed(session: Keepable): Promise<Deno.FsFile> {
  return withScratch(async (scratch) => {
    using copy = openCopy(copyFile(session.id));
    const { manifest, parts, damage } = await gather(session, await presentFiles(session), copy);
    if (parts.length === 0 || (damage && !session.transcript)) {
      throw new UserError(`cannot export ${session.hash}: its transcript is gone, and there is no sound copy`);
    }
    const { starred, note, modelSummary, detail, moved } = session;
    const carried = { homeDir: homeDir(), starred, note, modelSummary, detail, moved };
    await writePack(`${scratch}/pack`, { ...manifest, carried }, parts);
    return Deno.openSync(`${scratch}/pack`);
  });
}
