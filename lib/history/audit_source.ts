import type { Source } from "../agents/source.ts";

export const auditSource: Source = { name: "audit", roots: () => [], list: () => [], read() {} };
