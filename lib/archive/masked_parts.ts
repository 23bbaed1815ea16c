// Masks a session's files for an export, so that the agent can still resume from them.
import type { Keeping } from "../agents/agent.ts";
import { SIGNATURE_FIELD } from "../agents/shared/signed.ts";
import { concatBytes, toBytes, toText } from "../core/files.ts";
import { parseObject } from "../core/json.ts";
import { findSecrets, MASK, maskSpans } from "../core/secrets/mask.ts";
import { isUuid, looksChosen } from "../core/secrets/randomness.ts";
import type { Span } from "../core/secrets/span.ts";
import type { Chunks, Part } from "../marks/kept/pack.ts";

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const FOLLOWED_BY_COLON = /\s*:/y;
/** A shorter value could be an ordinary word elsewhere. */
const LEAST_REMEMBERED_LENGTH = 8;
const NEWLINE = 10;

/** The part with its secrets masked. Each secret is added to `found` as the content is read. */
export function maskedPart(part: Part, keeping: Keeping, found: Set<string> = new Set()): Part {
  async function* content(): AsyncGenerator<Uint8Array> {
    const masker = new Masker(found);
    const isLines = part.path.endsWith(".jsonl");
    const isJson = isLines || part.path.endsWith(".json") || keeping.dump !== undefined;
    const mend = isJson && keeping.lineMender?.();
    for await (const bytes of piecesOf(part.content(), isLines)) {
      const ending = bytes.at(-1) === NEWLINE ? "\n" : "";
      const text = toText(bytes.subarray(0, bytes.length - ending.length));
      const masked = isJson && parseObject(text) ? masker.json(text) : masker.text(text);
      // In YAML, a bracket would start a list.
      const safe = part.path.endsWith(".yaml") ? masked.replaceAll(MASK, "(redacted)") : masked;
      const mended = mend ? mend(text, safe) : safe;
      if (mended !== undefined) yield mended === text ? bytes : toBytes(mended + ending);
    }
  }
  return { ...part, content };
}

/** Each line with its newline, or all of the bytes as one piece. */
export async function* piecesOf(chunks: Chunks, isLines: boolean): AsyncGenerator<Uint8Array> {
  const held: Uint8Array[] = [];
  for await (const chunk of chunks) {
    let start = 0;
    for (let end; isLines && (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end) {
      yield concatBytes([...held.splice(0), chunk.subarray(start, end)]);
    }
    if (start < chunk.length) held.push(new Uint8Array(chunk.subarray(start)));
  }
  if (held.length > 0) yield concatBytes(held);
}

function valueAt(text: string, { start, end }: Span): string {
  return text.slice(start, end).replace(/^["']|["']$/g, "");
}

/** Masks one file from start to end. A secret that it has seen is also masked where it recurs without its context. */
class Masker {
  readonly #seen = new Set<string>();

  constructor(private readonly found: Set<string>) {}

  /** `known` are further secrets that the text may hold. */
  text(text: string, known: string[] = []): string {
    const spans = findSecrets(text);
    for (const span of spans) this.#note(valueAt(text, span));
    return [...known, ...this.#seen].reduce(
      (masked, secret) => masked.replaceAll(secret, MASK),
      maskSpans(text, spans),
    );
  }

  /**
   * Changes only the strings that hold a secret, and keeps every other byte. `known` is given for JSON inside a string,
   * as a command may print it. Its names and signatures mean nothing to the agent, so they are masked too.
   */
  json(json: string, known?: string[]): string {
    let [field, isInPrivateKey] = ["", false];
    return json.replace(STRING, (literal, at: number) => {
      FOLLOWED_BY_COLON.lastIndex = at + literal.length;
      const isName = FOLLOWED_BY_COLON.test(json);
      if (isName) field = literal.slice(1, -1);
      if (!known && (isName || SIGNATURE_FIELD.test(field))) return literal;
      const value: string = JSON.parse(literal);
      // A diff has each line of a key as a string of its own.
      const continuesKey = isInPrivateKey && /^.?(?:[\w+/=]*|-----END .*)$/.test(value);
      isInPrivateKey = continuesKey
        ? !value.includes("-----END")
        : /PRIVATE KEY[A-Z ]*-----$/.test(value) && value.includes("-----BEGIN");
      const masked = isName ? this.text(value) : continuesKey ? MASK : this.#value(field, value, known);
      return masked === value ? literal : JSON.stringify(masked);
    });
  }

  #value(field: string, value: string, known?: string[]): string {
    const isImage = value.length > 1000 && /^(?:data:\S{1,60},)?[A-Za-z0-9+/]+=*$/.test(value);
    if (isImage) return value;
    if (value.startsWith("{") && parseObject(value)) {
      // A secret whose context is in another string can be found only in the whole text.
      const secrets = findSecrets(value).map((span) => valueAt(value, span));
      secrets.forEach((secret) => this.#note(secret));
      return this.json(value, secrets.filter(({ length }) => length >= LEAST_REMEMBERED_LENGTH));
    }
    const isNamedSecret = /^[^\n"]{1,500}$/.test(value) &&
      findSecrets(`"${field}": "${value}"`).some(({ start }) => start === field.length + 4);
    if (!isNamedSecret) return this.text(value, known);
    this.#note(value);
    return MASK;
  }

  #note(secret: string): void {
    this.found.add(secret);
    if (secret.length >= LEAST_REMEMBERED_LENGTH && looksChosen(secret) && !isUuid(secret)) this.#seen.add(secret);
  }
}
