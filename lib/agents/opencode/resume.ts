// Given an id that it does not know, opencode 2 starts an empty session with that id, which would then hide the real
// one. So a resume first makes sure that the session is where the installed opencode looks.
import { UserError } from "../../core/errors.ts";
import { removePath, statOf } from "../../core/files.ts";
import type { JsonObject } from "../../core/json.ts";
import { basename, env } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import type { Launch } from "../agent.ts";
import { withDatabase } from "../shared/database.ts";
import { transcriptName } from "../shared/database_path.ts";
import { commandOf } from "../shared/launch.ts";
import { type Generation, importCommand, installedGeneration, OWN_SERVER, runClient } from "./client.ts";
import { upgradeTimeOf } from "./database.ts";
import { exportSession } from "./export.ts";
import { importable } from "./import.ts";
import { DATABASE, databaseFor, isInFiles, isStrayName, storeEnv } from "./layout.ts";

const UPGRADE_SECONDS = 300;
/** Version 2 moves the sessions of its previews from this database into the usual one. */
const PREVIEW_DATABASE = "opencode-next.db";

/** A session's rows in the tables of version 1 and 2. */
interface Standing {
  old?: JsonObject;
  current?: JsonObject;
  /** Version 2 has yet to copy it. */
  awaitsUpgrade?: boolean;
}

export function resume(session: Session, flags: string[]): Launch {
  const { id, home, transcript } = session;
  const variables = storeEnv(home, databaseFor(session));
  const isElsewhere = Object.entries(variables).some(([name, value]) => (value ?? undefined) !== env(name));
  // The session can be unknown only in a command that is printed, to be run later.
  const mayBeUnknown = !transcript || isInFiles(transcript);
  const needsCare = (isElsewhere || mayBeUnknown) && installedGeneration() === 2;
  const namesServer = flags.some((flag) => /^--(?:standalone|server)\b/.test(flag));
  return {
    argv: ["opencode", "--session", id, ...needsCare && isElsewhere && !namesServer ? [OWN_SERVER] : [], ...flags],
    env: variables,
    before: needsCare && mayBeUnknown ? ["opencode", "api", OWN_SERVER, "GET", `/api/session/${id}`] : undefined,
  };
}

export async function prepareResume(session: Session): Promise<string> {
  const { id, home, dir, transcript } = session;
  const name = basename(databaseFor(session));
  const database = isStrayName(name) || name === PREVIEW_DATABASE ? `${home}/${DATABASE}` : databaseFor(session);
  const variables = storeEnv(home, database);
  let standing = await standingIn(database, id);
  if (!standing.current || standing.awaitsUpgrade) {
    const generation = installedGeneration();
    if (generation === "files") return transcript!;
    if (generation === 2 && standing.awaitsUpgrade) standing = await afterUpgrade(database, id, variables);
    if (!(generation === 2 ? standing.current : standing.old)) await copyInto(database, session, generation);
  }
  if (session.moved && standing.current && standing.current.directory !== dir) {
    const request = ["POST", `/api/session/${id}/move`, "--data", JSON.stringify({ directory: dir })];
    await runClient({ argv: ["opencode", "api", OWN_SERVER, ...request], env: variables }, dir);
  }
  return transcriptName(database, id);
}

/** Version 2 ignores the import of a session that it has, and version 1 mixes the messages of both. */
export async function unload(session: Session): Promise<void> {
  const database = databaseFor(session);
  const [{ old, current }, isVersion2] = [await standingIn(database, session.id), installedGeneration() === 2];
  if (!(isVersion2 ? current : old)) return;
  const argv = ["opencode", "session", "delete", ...isVersion2 ? [OWN_SERVER] : [], session.id];
  await runClient({ argv, env: storeEnv(session.home, database) }, session.dir);
}

async function standingIn(database: string, id: string): Promise<Standing> {
  if (!statOf(database)?.size) return {};
  return await withDatabase(database, (snapshot) => {
    const [[old], [current]] = [snapshot.rows("session", "id = ?", id), snapshot.rows("session_v2", "id = ?", id)];
    return { old, current, awaitsUpgrade: old && upgradeTimeOf(snapshot) === undefined };
  });
}

/** Version 2 copies the old sessions in the background, and does not wait for that before it opens one. */
async function afterUpgrade(database: string, id: string, variables: Launch["env"]): Promise<Standing> {
  const options = { stdin: "piped", stdout: "null", stderr: "null" } as const;
  const server = commandOf(["opencode", "serve", "--stdio", "--port", "0"], variables, options).spawn();
  let hasEnded = false;
  const ended = server.status.then(() => hasEnded = true);
  try {
    for (const deadline = Date.now() + UPGRADE_SECONDS * 1000; Date.now() < deadline;) {
      await new Promise((resolve) => setTimeout(resolve, 200));
      // The database may be locked while its tables are being created.
      const standing = await standingIn(database, id).catch((): Standing => ({ awaitsUpgrade: true }));
      if (!standing.awaitsUpgrade || hasEnded && standing.current) return standing;
      if (hasEnded) break;
    }
  } finally {
    // The process ends when its input is closed.
    await server.stdin.close().catch(() => {});
    await ended;
  }
  throw new UserError(
    "opencode 2 has not taken over the sessions of version 1 yet; start opencode once, and try again",
  );
}

async function copyInto(database: string, session: Session, generation: Generation): Promise<void> {
  const pieces = importable(await exportSession(session.transcript!, session.id), generation);
  const file = Deno.makeTempFileSync({ suffix: ".json" });
  try {
    for (const piece of pieces) {
      Deno.writeTextFileSync(file, piece);
      await runClient({ argv: importCommand(generation, file), env: storeEnv(session.home, database) }, session.dir);
    }
  } finally {
    removePath(file);
  }
}
