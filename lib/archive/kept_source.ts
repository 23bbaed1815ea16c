import type { Source } from "../agents/source.ts";

export const keptSource: Source = { name: "kept", roots: () => [], list: () => [], read() {} };
