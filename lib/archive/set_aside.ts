import { messageOf } from "../core/errors.ts";
import { removePath } from "../core/files.ts";
import { withTilde } from "../core/paths.ts";
import { copyFile, earlierCopies, openCopy, soundPack } from "../marks/kept/folder.ts";
import { Damage } from "../marks/kept/pack.ts";
import { asWriter } from "../marks/kept/writers.ts";
import type { Store } from "../store/store.ts";
import { gather } from "./gather.ts";
import { Intake } from "./intake.ts";
import { presentFiles } from "./present.ts";
import { firstBeyond, saidIn } from "./said.ts";

/**
 * A copy is set aside when the agent's files hold another conversation than it does. If it has messages that those
 * files lack, it becomes a session of its own, or completes the one that is here.
 */
export async function splitOffEarlierCopies(store: Store): Promise<void> {
  for (const { path } of earlierCopies().filter(({ isSuperseded }) => !isSuperseded)) {
    await splitOff(store, path).catch((error) => {
      if (!(error instanceof Damage)) store.warn(`cannot make a session of ${withTilde(path)}: ${messageOf(error)}`);
    });
  }
}

async function splitOff(store: Store, path: string): Promise<void> {
  using file = openCopy(path);
  const aside = soundPack(file);
  const session = aside && await store.session(aside.manifest);
  if (!aside || !session || !(session.transcript || session.kept)) return;
  // If the agent once had these messages, the user may have cut them out on purpose. They are not put back or sent
  // anywhere.
  const wasAgents = aside.manifest.followsAgent || aside.manifest.spare;
  using copy = openCopy(copyFile(session));
  const here = await gather(session, await presentFiles(store, session), copy);
  const [said, saidHere] = [await saidIn(aside, session.home), await saidIn(here, session.home)];
  if (!firstBeyond(said, saidHere) || (wasAgents && !firstBeyond(saidHere, said))) return;

  const { outcome } = await Intake.run(
    store,
    (intake) =>
      intake.add({ manifest: { ...here.manifest, updated: aside.manifest.updated }, parts: aside.parts }, session, {
        prefers: "ours",
        isSplitOff: () => false,
        branchFields: () => ({ local_only: wasAgents || undefined }),
      }),
  );
  if (outcome === "split" || outcome === "extended") await asWriter(session.id, () => removePath(path));
}
