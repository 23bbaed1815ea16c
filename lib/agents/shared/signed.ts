// Providers sign a model's reasoning, and refuse a conversation in which signed text was changed.
import { asArray, asObject, isObject, parseObject } from "../../core/json.ts";

/** The fields that hold a signature or encrypted text. Masking must not touch them. */
export const SIGNATURE_FIELD: RegExp = /signature(?:_b64)?$|encrypted_?content$|^encrypted$|^reasoningOpaque$/i;

/** The masked line without the reasoning that masking changed, and without the signature of any other changed part. */
export function withoutAlteredSigned(line: string, masked: string): string {
  if (masked === line || !/signature(?:_b64)?"|encrypted(?:_?content)?"|opaque"/i.test(line)) return masked;
  const [before, after] = [parseObject(line), parseObject(masked)];
  return before && after ? JSON.stringify(mended(before, after)) : masked;
}

function mended(before: unknown, after: unknown): unknown {
  if (JSON.stringify(before) === JSON.stringify(after)) return after;
  if (Array.isArray(after)) {
    return after.map((item, nth) => mended(asArray(before)[nth], item)).filter((item) => item !== DROPPED);
  }
  if (!isObject(after)) return after;
  const fields = Object.entries(after).filter(([name]) => !SIGNATURE_FIELD.test(name));
  const rest = Object.fromEntries(fields.map(([name, value]) => [name, mended(asObject(before)[name], value)]));
  // Reasoning that is a whole record cannot be taken out of a list, so it is emptied.
  if (rest.payload === DROPPED) return { ...rest, payload: { type: "reasoning", summary: [] } };
  return after.type === "thinking" || after.type === "reasoning" ? DROPPED : rest;
}

const DROPPED = Symbol("dropped");
