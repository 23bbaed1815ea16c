import { UserError } from "../core/errors.ts";
import { maskSecrets } from "../core/secrets/mask.ts";
import type { Session } from "../core/session.ts";
import { copyFile, damageReport, openCopy } from "../marks/kept/folder.ts";
import { packInto, rangeOf, readPack } from "../marks/kept/pack.ts";
import type { Store } from "../store/store.ts";
import { BUNDLE_END, Limits, MAX_SESSIONS, namelessFile } from "./bundle.ts";
import { gather } from "./gather.ts";
import { followEdits } from "./keep.ts";
import { maskedPart } from "./masked_parts.ts";
import { keepingOf } from "./parts.ts";
import { filesToCopy } from "./present.ts";
import { whereabouts } from "./whereabouts.ts";

/** Passes a bundle of these sessions to `write`, piece by piece. Returns how many different secrets were masked. */
export async function exportSessions(
  store: Store,
  sessions: Session[],
  isExact: boolean,
  write: (data: Uint8Array | string) => void,
): Promise<number> {
  if (sessions.length > MAX_SESSIONS) {
    throw new UserError(
      `a bundle holds at most ${MAX_SESSIONS} sessions, and these are ${sessions.length}; ` +
        "export them in parts with --since and --until, or use xmarks sync",
    );
  }
  const limits = new Limits();
  const secrets = new Set<string>();
  for (const session of sessions) {
    await followEdits(store, session);
    using file = namelessFile();
    await packSession(file, store, session, isExact ? undefined : secrets);
    const pack = readPack(file);
    limits.add(pack);
    for (const chunk of rangeOf(file, 0, pack.end)) write(chunk);
  }
  write(BUNDLE_END);
  return secrets.size;
}

async function packSession(
  file: Deno.FsFile,
  store: Store,
  session: Session,
  secrets: Set<string> | undefined,
): Promise<void> {
  const present = await filesToCopy(store, session);
  using copy = openCopy(copyFile(session));
  const { manifest, parts, damage } = await gather(session, present, copy);
  if (damage) store.warn(damageReport(copyFile(session), damage));
  if (parts.length === 0 || (damage && !session.transcript)) {
    throw new UserError(`cannot export ${session.hash}: its transcript is gone, and there is no sound copy`);
  }
  const { starred, modelSummary, detail } = session;
  const [note, name] = [session.note, session.name].map((typed) => typed && secrets ? maskSecrets(typed) : typed);
  const tags = secrets ? session.tags?.map(maskSecrets) : session.tags;
  const carried = { ...whereabouts(session), starred, note, tags, modelSummary, detail };
  const keeping = await keepingOf(session.tool);
  const sent = secrets ? parts.map((part) => maskedPart(part, keeping, secrets)) : parts;
  await packInto(file, { ...manifest, name, carried }, sent);
}
