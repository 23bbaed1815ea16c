// A conversation that went on in two places becomes two sessions. One of its branches gets a new id.
import type { Keeping } from "../agents/agent.ts";
import { requireAgent } from "../agents/registry.ts";
import { digestOf } from "../agents/shared/digest.ts";
import { toBytes, toText } from "../core/files.ts";
import type { SessionName } from "../core/session.ts";
import type { Part, Version } from "../marks/kept/pack.ts";
import { piecesOf } from "./masked_parts.ts";
import type { Utterance } from "./said.ts";

const NEW_CHARACTERS = 8;

/**
 * The id of a branch. It is derived from the first words that only this branch has, so every machine finds the same id,
 * however far the branch has grown.
 */
export function branchName({ tool, id }: SessionName, opening: Utterance, firstOwn: Utterance): SessionName {
  const fresh = digestOf("sha256", `${opening.key} ${firstOwn.key}`).slice(0, NEW_CHARACTERS);
  const isAtStart = requireAgent(tool).hashFrom === "start";
  return { tool, id: isAtStart ? fresh + id.slice(NEW_CHARACTERS) : id.slice(0, -NEW_CHARACTERS) + fresh };
}

/** The path of one of the session's files under a new id. It stays the same if it does not name the session. */
export function renamedPath(path: string, from: string, to: string): string {
  // Gemini CLI names a transcript after the start of its id.
  return path.replaceAll(from, to).replace(`-${from.slice(0, NEW_CHARACTERS)}.`, `-${to.slice(0, NEW_CHARACTERS)}.`);
}

/** The session under a new id. Files whose paths would collide with the original's are left out. */
export function asBranch(keeping: Keeping, { manifest, parts }: Version, to: string): Version {
  const { id } = manifest;
  const renamed = (part: Part): Part[] => {
    const path = renamedPath(part.path, id, to);
    if (part.ancestor || path === part.path) return part.ancestor ? [part] : [];
    const rename = path.endsWith(".yaml")
      ? (text: string): string => text.replaceAll(id, to)
      : (text: string): string => keeping.renamed?.(text, id, to) ?? text.replaceAll(`"${id}"`, `"${to}"`);
    async function* content(): AsyncGenerator<Uint8Array> {
      for await (const bytes of piecesOf(part.content(), path.endsWith(".jsonl"))) {
        const text = toText(bytes);
        const changed = rename(text);
        yield changed === text ? bytes : toBytes(changed);
      }
    }
    const namesSession = keeping.isTranscript(path) || path.endsWith(".yaml");
    return [{ path, born: Date.now(), content: namesSession ? content : part.content }];
  };
  return { manifest: { ...manifest, id: to, overrules: undefined }, parts: parts.flatMap(renamed) };
}
