import type { OpenSigns } from "../agent.ts";
import type { HookRegistration } from "../hook_event.ts";
import { openSessions } from "./open_sessions.ts";

export const STATE_HOOKS: HookRegistration[] = [];

export const open: OpenSigns = { sessions: (home) => openSessions(home).map((id) => ({ id })) };
