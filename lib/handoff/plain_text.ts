import { maskedStart, maskSecrets } from "../core/secrets/mask.ts";
import { clip, oneLine } from "../core/text.ts";

export const SECTIONS = ["done", "plan", "decisions", "pivots", "open", "blockers", "todos", "files"] as const;
export type Section = typeof SECTIONS[number];
/** The sections whose items are unfinished work, and so are carried over to the next log. */
export const PENDING_SECTIONS = ["open", "blockers", "todos"] as const;
/** The sections whose items are also inherited by branches that grow from this one or merge it. */
export const LASTING_SECTIONS = ["decisions", ...PENDING_SECTIONS] as const;
export type LastingSection = typeof LASTING_SECTIONS[number];

// deno-lint-ignore no-control-regex
const INVISIBLE = /\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]/g;
const MARKUP = new RegExp(`<(?=!--|/?(?:${SECTIONS.join("|")})>)`, "gi");

/** Any text as one masked line that neither a draft, a log nor a terminal can take for markup. */
export function plainText(text: string): string {
  return oneLine(maskSecrets(text.toWellFormed().replace(INVISIBLE, ""))).replace(MARKUP, "&lt;");
}

/** Like `plainText`, but at most `length` long. It is cut after masking, so that no part of a secret is left. */
export function shortText(text: string, length: number): string {
  const plain = plainText(maskedStart(text, length));
  return plain.length > length ? `${clip(plain, length - 1)}…` : plain;
}
