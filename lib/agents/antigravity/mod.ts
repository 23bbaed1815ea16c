import { UserError } from "../../core/errors.ts";
import { namesIn, statOf } from "../../core/files.ts";
import { dirname } from "../../core/paths.ts";
import type { Agent } from "../agent.ts";
import { sessionNamed } from "../shared/conflict_copies.ts";
import type { Entry } from "../source.ts";
import { mcp } from "./mcp.ts";
import { profile } from "./profile.ts";

const LOGS = ".system_generated/logs";

export const antigravity: Agent = {
  ...profile,
  list: listFolder,
  read: async (reading) => (await import("lib/agents/antigravity/transcript.ts")).readFile(reading),
  resume({ id, home }, flags) {
    if (![".db", ".pb"].some((ending) => statOf(`${home}/conversations/${id}${ending}`))) {
      throw new UserError("Antigravity CLI has only the log of this conversation left; `xmarks show` prints it");
    }
    return { argv: ["agy", "--conversation", id, ...flags], env: {} };
  },
  mcp,
  skillsDir: (home) => `${dirname(home)}/config/skills`,
};

/** Each conversation has a folder of logs. The plain transcript is the full one with long texts cut. */
function listFolder({ path, session }: Entry, home: string): Entry[] {
  const names = namesIn(path);
  if (!session) {
    return names.map((name) => ({ path: `${path}/${name}/${LOGS}`, kind: "folder", session: sessionNamed(name) }));
  }
  const stem = names.includes("transcript_full.jsonl") ? "transcript_full" : "transcript";
  const original = `${home}/brain/${session}/${LOGS}/${stem}.jsonl`;
  // A conflict copy has its original as its companion.
  return names.filter((name) => /^(transcript(?:_full)?)(?:[ .-].*)?\.jsonl$/s.exec(name)?.[1] === stem)
    .map((name) => `${path}/${name}`)
    .map((file) => ({ path: file, kind: "file", session, ...file !== original && { companions: [original] } }));
}
