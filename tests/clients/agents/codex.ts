import type { Client } from "../client.ts";
import { trustCodexHooks, useCodex } from "../harness.ts";

const shell = (cmd: string) => ({ tool: "exec_command", input: { cmd, login: false } });

export const client: Client = {
  agent: "codex",
  use: useCodex,
  afterSetup: trustCodexHooks,
  ask: (prompt) => ["codex", "exec", "--skip-git-repo-check", prompt],
  resume: (prompt) => ["--no-daemon", prompt],
  screen: {},
  shell,
  edit: (path) => [
    shell(`apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: ${path}\n@@\n-two\n+three\n*** End Patch\nEOF`),
  ],
  mcp: (tool, input) => ({ namespace: "mcp__xmarks", tool, input }),
  sessionFiles: [".codex/sessions"],
};
