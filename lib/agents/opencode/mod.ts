import { namesIn } from "../../core/files.ts";
import { asArray, asObject, type JsonObject, parseObject } from "../../core/json.ts";
import { absolute, dirname, env, xdgConfigHome } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import type { Agent, HomeRules, Launch } from "../agent.ts";
import { activeHome } from "../shared/homes.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import type { Entry } from "../source.ts";
import { exportSession, sessionEntries } from "./database.ts";
import { databaseOf, transcriptName } from "./layout.ts";
import { readSession } from "./session.ts";

const DATABASE = "opencode.db";
const HOMES: HomeRules = {
  usual: "~/.local/share/opencode",
  variables: [{ name: "XDG_DATA_HOME", below: "opencode" }],
};
/** Relative to the home. A restored session goes into the usual database, wherever it came from. */
const keptName = (id: string): string => transcriptName(DATABASE, id);

export const opencode: Agent = {
  name: "opencode",
  label: "opencode",
  hashFrom: "end",
  version: 1,
  homes: HOMES,
  presenceVariable: "OPENCODE",
  roots(home) {
    const chosen = env("OPENCODE_DB");
    const further = chosen && chosen !== ":memory:" && home === activeHome(HOMES) ? [absolute(chosen, home)] : [];
    const unlisted = further.filter((path) => !isOwnDatabase(path.replace(`${home}/`, "")));
    return [{ path: home, kind: "folder", role: "home" }, ...unlisted.map(databaseEntry)];
  },
  list: ({ path, role }) =>
    role === "home"
      ? namesIn(path).filter(isOwnDatabase).map((name) => databaseEntry(`${path}/${name}`))
      : sessionEntries(path),
  read: readSession,
  resume: (session, flags) => ({ argv: ["opencode", "--session", session.id, ...flags], env: storeEnv(session) }),
  start: (prompt, flags) => ({ argv: ["opencode", ...flags, `--prompt=${prompt}`], env: {} }),
  skillsDir: () => `${xdgConfigHome()}/opencode/skills`,
  alsoReadsSkillsOf: ["claude"],
  keeping: {
    files: ({ id, transcript }) => ({ own: transcript ? [keptName(id)] : [] }),
    isTranscript: () => true,
    accepts: (path, id) => path === keptName(id),
    dump: async ({ id, transcript }) => JSON.stringify(await exportSession(databaseOf(transcript!), id)),
    lineMender: () => withoutAlteredSigned,
    pieces: (dump) => withSubagents(parseObject(dump) ?? {}).map((session) => JSON.stringify(session)),
    load: (session, file) => ({ argv: ["opencode", "import", "--pure", file], env: storeEnv(session) }),
  },
};

/** opencode imports one session at a time, and a subagent's must name its parent. */
function withSubagents({ subagents, ...session }: JsonObject, parentID?: unknown): JsonObject[] {
  const info: JsonObject = { ...asObject(session.info), parentID };
  return [{ ...session, info }, ...asArray(subagents).flatMap((child) => withSubagents(asObject(child), info.id))];
}

/** Builds from other release channels put the channel in the name. */
function isOwnDatabase(name: string): boolean {
  return /^opencode(?:-[\w.-]+)?\.db$/.test(name);
}

/** Writes reach the log first, and the database only much later. */
function databaseEntry(path: string): Entry {
  return { path, kind: "folder", companions: [`${path}-wal`] };
}

/** The variables that lead opencode to the session's database. */
function storeEnv({ id, home, transcript }: Session): Launch["env"] {
  const isUsual = !transcript || transcript === `${home}/${keptName(id)}`;
  return {
    ...home !== activeHome(HOMES) && { XDG_DATA_HOME: dirname(home) },
    OPENCODE_DB: isUsual ? null : databaseOf(transcript),
  };
}
