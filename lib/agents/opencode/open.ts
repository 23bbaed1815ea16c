import type { OpenSigns } from "../open_signs.ts";

export const open: OpenSigns = { isPartial: true, sessions: () => [] };
