// Apart from the profiles, because many commands never ask what is open, and this is a fifth of what they would load.
import { open as claude } from "./claude/open.ts";
import { open as cline } from "./cline/open.ts";
import { open as codex } from "./codex/open.ts";
import { open as copilot } from "./copilot/open.ts";
import { open as crush } from "./crush/open.ts";
import { open as droid } from "./droid/open.ts";
import { open as gemini } from "./gemini/open.ts";
import { open as kimi } from "./kimi/open.ts";
import type { OpenSigns } from "./open_signs.ts";
import { open as opencode } from "./opencode/open.ts";
import { open as pi } from "./pi/open.ts";
import { open as qwen } from "./qwen/open.ts";

/** Each agent's `open`, by the agent's name. */
export const OPEN_SIGNS: ReadonlyMap<string, OpenSigns> = new Map(
  Object.entries({ claude, cline, codex, copilot, crush, droid, gemini, kimi, opencode, pi, qwen }),
);
