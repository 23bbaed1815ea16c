import { namesIn } from "../../core/files.ts";
import { parseObject } from "../../core/json.ts";
import { xdgConfigHome } from "../../core/paths.ts";
import type { Agent } from "../agent.ts";
import { transcriptName } from "../shared/database_path.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import type { Entry } from "../source.ts";
import { importCommand, installedGeneration } from "./client.ts";
import { sessionEntries } from "./database.ts";
import { exportSession } from "./export.ts";
import { sessionFolders, transcriptEntry } from "./files.ts";
import { importable } from "./import.ts";
import { DATABASE, databaseEntry, databaseFor, isDatabaseName, storeEnv } from "./layout.ts";
import { leftBehind } from "./left_behind.ts";
import { mcp } from "./mcp.ts";
import { open } from "./open.ts";
import { profile } from "./profile.ts";
import { prepareResume, resume, unload } from "./resume.ts";

/** Relative to the home. A restored session goes into the usual database, wherever it came from. */
const keptName = (id: string): string => transcriptName(DATABASE, id);

export const opencode: Agent = {
  ...profile,
  open,
  list,
  read: async (reading) => (await import("lib/agents/opencode/session.ts")).readSession(reading),
  resume,
  prepareResume,
  start: (prompt, flags) => ({ argv: ["opencode", ...flags, `--prompt=${prompt}`], env: {} }),
  mcp,
  skillsDir: () => `${xdgConfigHome()}/opencode/skills`,
  alsoReadsSkillsOf: ["claude"],
  keeping: {
    files: ({ id, transcript }) => ({ own: transcript ? [keptName(id)] : [] }),
    isTranscript: () => true,
    accepts: (path, id) => path === keptName(id),
    dump: async ({ id, transcript }) => JSON.stringify(await exportSession(transcript!, id)),
    // The ids of messages and their parts are unique in the whole database.
    renamed: (dump, _from, to) => dump.replace(/"((?:ses|msg|prt)_\w+)\w{8}"/g, `"$1${to.slice(-8)}"`),
    lineMender: () => withoutAlteredSigned,
    pieces: (dump) => importable(parseObject(dump) ?? {}, installedGeneration()),
    load: (session, file) => ({
      argv: importCommand(installedGeneration(), file),
      env: storeEnv(session.home, databaseFor(session)),
    }),
    unload,
  },
};

async function list(folder: Entry, home: string): Promise<Entry[]> {
  switch (folder.role) {
    case "home":
      return [...databasesIn(home).map(databaseEntry), ...filesEntry(home)];
    case "files":
      return await leftBehind(home, databasesIn(home));
    case "messages":
      return [transcriptEntry(folder)];
    default:
      return await sessionEntries(folder.path);
  }
}

function databasesIn(home: string): string[] {
  return namesIn(home).filter(isDatabaseName).map((name) => `${home}/${name}`);
}

/** Stands for all sessions in JSON files, if there are any. Which of them count depends on the databases. */
function filesEntry(home: string): Entry[] {
  const folders = sessionFolders(home);
  const companions = [...folders, ...databasesIn(home).flatMap((path) => [path, `${path}-wal`])];
  return folders.length > 0 ? [{ path: `${home}/storage`, kind: "folder", role: "files", companions }] : [];
}
