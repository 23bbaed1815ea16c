// Transcripts are `projects/DIR/chats/ID.jsonl`, or in `chats/archive/`. Subagents are in `projects/DIR/subagents/ID/`.
import { namesIn } from "../../core/files.ts";
import { isWindows } from "../../core/paths.ts";
import { sessionNamed } from "../shared/conflict_copies.ts";
import type { Entry } from "../source.ts";

const SESSION_FILE = /(?:^|\/)projects\/([^/]+)\/(?:chats(?:\/archive)?|subagents\/([^/]+))\/([^/]+)$/;
/** Other files of a session, such as `ID.ledger.jsonl`, have a plain word between the id and the ending. */
const SIDE_FILE = /\.(?!conflict|backup|bak|old|orig)[a-z-]+\.jsonl$/;

export interface SessionFile {
  /** Empty for a relative path. */
  home: string;
  project: string;
  /** For a subagent's file, the session that it worked for. */
  parent?: string;
  name: string;
}

export function parsePath(path: string): SessionFile | undefined {
  const found = SESSION_FILE.exec(path);
  return found ? { home: path.slice(0, found.index), project: found[1], parent: found[2], name: found[3] } : undefined;
}

/** The name of the folder in which Qwen Code looks for a directory's sessions. */
export function projectOf(dir: string): string {
  return (isWindows ? dir.toLowerCase() : dir).replace(/[^A-Za-z0-9]/g, "-");
}

/** The session whose transcript, or copy of one, has this name. */
export function sessionInName(name: string): string | undefined {
  const isTranscript = name.endsWith(".jsonl") && !name.startsWith(".") && !SIDE_FILE.test(name);
  return isTranscript ? sessionNamed(name.slice(0, -".jsonl".length)) : undefined;
}

export function listFolder(folder: Entry): Entry[] {
  return namesIn(folder.path).flatMap((name) => childrenOf(folder, name));
}

function childrenOf({ path: parent, role, session }: Entry, name: string): Entry[] {
  const path = `${parent}/${name}`;
  switch (role) {
    case "projects":
      return [
        { path: `${path}/chats`, kind: "folder", role: "chats" },
        { path: `${path}/subagents`, kind: "folder", role: "subagents", detail: true },
      ];
    case "subagents":
      return [{ path, kind: "folder", role: "workers", session: name }];
    case "workers":
      return /^agent-.*\.jsonl$/.test(name) ? [{ path, kind: "file", session }] : [];
    default: {
      if (name === "archive") return [{ path, kind: "folder", role }];
      const id = sessionInName(name);
      return id ? [{ path, kind: "file", session: id }] : [];
    }
  }
}
