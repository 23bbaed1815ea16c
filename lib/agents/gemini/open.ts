import type { OpenSigns } from "../agent.ts";
import type { HookRegistration } from "../hook_event.ts";

export const STATE_HOOKS: HookRegistration[] = [];

export const open: OpenSigns = { sessions: () => [] };
