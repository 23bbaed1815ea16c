import { UserError } from "../../core/errors.ts";
import { namesIn, statOf } from "../../core/files.ts";
import { dirname, withTilde } from "../../core/paths.ts";
import type { Session } from "../../core/session.ts";
import type { Agent, Launch } from "../agent.ts";
import type { JsonHooks } from "../hook_event.ts";
import { asking } from "./asking.ts";
import { isNoDetail } from "./detail_fields.ts";
import { childOf, sessionOfStray } from "./file_names.ts";
import { accountEnv } from "./home.ts";
import { hooks } from "./hooks.ts";
import { keeping } from "./keeping.ts";
import { mcp } from "./mcp.ts";
import { open } from "./open.ts";
import { profile } from "./profile.ts";
import { outputFiles } from "./saved_output.ts";
import { hasPlugin } from "./settings.ts";

export const claude: Agent & { hooks: JsonHooks } = {
  ...profile,
  open,
  list: (folder) => namesIn(folder.path).flatMap((name) => childOf(folder, name) ?? []),
  read: async (reading) => (await import("lib/agents/claude/transcript.ts")).readTranscript(reading),
  isNoDetail,
  outputFiles,
  resume,
  start: (prompt, flags) => ({ argv: ["claude", ...flags, "--", prompt], env: {} }),
  mcp,
  skillsDir: (home) => `${home}/skills`,
  hasPlugin,
  hooks,
  keeping,
  asking,
};

function resume(session: Session, flags: string[]): Launch {
  const { id, hash, transcript, kept } = session;
  if (transcript && !kept && sessionOfStray(transcript) && !statOf(`${dirname(transcript)}/${id}.jsonl`)) {
    const path = withTilde(transcript);
    throw new UserError(
      `Claude Code has only a stray copy of ${hash}: ${path}; to resume it, rename that to ${id}.jsonl`,
    );
  }
  return { argv: ["claude", "--resume", id, ...flags], env: accountEnv(session) };
}
