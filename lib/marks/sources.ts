import { AGENTS } from "../agents/registry.ts";
import type { Source } from "../agents/source.ts";
import { archiveDir, auditDir, jobsFile } from "../core/paths.ts";

/** The files of xmarks's own that the index follows beside the agents'. */
export const OWN_SOURCES: Source[] = [
  {
    name: "jobs",
    version: 1,
    roots: () => [{ path: jobsFile(), kind: "file", detail: true }],
    load: async () => (await import("lib/marks/job_reader.ts")).jobReader,
  },
  {
    name: "audit",
    version: 1,
    roots: () => [{ path: auditDir(), kind: "folder", detail: true }],
    load: async () => (await import("lib/marks/audit_reader.ts")).auditReader,
  },
  {
    name: "kept",
    // Copies are read by the agents' readers.
    version: AGENTS.reduce((sum, { version }) => sum + version, 1),
    roots: () => [{ path: archiveDir(), kind: "folder" }],
    load: async () => (await import("lib/marks/kept/source.ts")).keptReader,
  },
];
