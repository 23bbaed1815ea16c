import { UserError } from "../../core/errors.ts";
import { withTilde } from "../../core/paths.ts";
import type { Agent } from "../agent.ts";
import { activeHome, usualHome } from "../shared/homes.ts";
import { homeWithChat, listFolder } from "./layout.ts";
import { mcp } from "./mcp.ts";
import { CURSOR_HOMES, HOME_VARIABLE, profile } from "./profile.ts";

export const cursor: Agent = {
  ...profile,
  list: listFolder,
  read: async (reading) => (await import("lib/agents/cursor/transcript.ts")).readFile(reading),
  resume(session, flags) {
    const home = homeWithChat(session);
    if (!home) {
      throw new UserError(
        `Cursor's CLI has no such chat for ${withTilde(session.dir ?? "-")} and would open an empty one; ` +
          "a chat from the editor can be opened only there, and `xmarks show` prints it",
      );
    }
    const variables: Record<string, string> = home === activeHome(CURSOR_HOMES) ? {} : { [HOME_VARIABLE]: home };
    return { argv: ["cursor-agent", "--resume", session.id, ...flags], env: variables };
  },
  mcp,
  skillsDir: () => `${usualHome(CURSOR_HOMES)}/skills`,
  alsoReadsSkillsOf: ["claude", "codex"],
};
