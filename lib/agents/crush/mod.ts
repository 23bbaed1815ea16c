import { absolute, env, xdgConfigHome } from "../../core/paths.ts";
import type { Agent } from "../agent.ts";
import { transcriptName } from "../shared/database_path.ts";
import { withoutAlteredSigned } from "../shared/signed.ts";
import { renamed } from "./dump.ts";
import { list } from "./listing.ts";
import { open } from "./open.ts";
import { profile } from "./profile.ts";
import { resume } from "./resume.ts";

const reader = (): Promise<typeof import("./reader.ts")> => import("lib/agents/crush/reader.ts");
const restorer = (): Promise<typeof import("./restore.ts")> => import("lib/agents/crush/restore.ts");
const keptName = (id: string): string => transcriptName("crush.db", id);
const settingsFolder = (): string => absolute(env("CRUSH_GLOBAL_CONFIG") ?? `${xdgConfigHome()}/crush`);

export const crush: Agent = {
  ...profile,
  open,
  list,
  read: async (reading) => (await reader()).readSession(reading),
  resume,
  prepareResume: async (session) => (await restorer()).currentTranscript(session),
  // Newer releases read Claude Code's skills too, but use only one of each name.
  skillsDir: () => absolute(env("CRUSH_SKILLS_DIR") ?? `${xdgConfigHome()}/crush/skills`),
  mcp: {
    format: "json",
    lists: () => [{ path: `${settingsFolder()}/crush.json`, at: ["mcp"] }],
    entry: (command, args) => ({ type: "stdio", command, args }),
    clientName: /^crush$/,
  },
  keeping: {
    files: ({ id, transcript }) => ({ own: transcript ? [keptName(id)] : [] }),
    isTranscript: () => true,
    accepts: (path, id) => path === keptName(id),
    dump: async (session) => (await reader()).dumpOf(session),
    store: async (session, dump) => (await restorer()).restore(session, dump),
    renamed,
    lineMender: () => withoutAlteredSigned,
  },
};
