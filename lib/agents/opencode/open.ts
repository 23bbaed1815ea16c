import type { OpenSigns } from "../agent.ts";

export const open: OpenSigns = { sessions: () => [] };
