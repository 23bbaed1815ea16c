// Messages and packs over a pair of byte streams. Each frame is a letter, its length, and that many bytes.
import { MAX_BYTES, namelessFile } from "../archive/bundle.ts";
import { UserError } from "../core/errors.ts";
import { concatBytes, toBytes, toText, writeAll } from "../core/files.ts";
import { type JsonObject, parseObject } from "../core/json.ts";
import { rangeOf, through } from "../marks/kept/pack.ts";

/** Rises with any change that an earlier version would misread. */
export const PROTOCOL: number = 1;
export const GREETING: string = "xmarks-sync";
/** A message is gzipped JSON. A pack comes as pieces, and then its end. */
const [MESSAGE, PIECE, END_OF_PACK] = toBytes("MPE");
const HEAD_BYTES = 5;
const MAX_FRAME_BYTES = 64 * 1024 * 1024;
const MAX_NOISE_BYTES = 1024 * 1024;
const SILENCE_MINUTES = 10;

/** Thrown if the other side has gone, or has never answered. */
export class Cut extends UserError {}
/** Thrown if the other side has failed, and said why. */
export class Refusal extends UserError {}

function garbled(): UserError {
  return new UserError("what arrived is damaged; the connection must pass bytes on unchanged, without a terminal");
}

export class Channel {
  /** How many bytes were sent and received. */
  bytes: number = 0;
  readonly #input: ReadableStreamDefaultReader<Uint8Array>;
  #unread: Uint8Array = new Uint8Array();

  /** A side that nobody watches must not hold its lock for ever, so unless `isPatient` it gives up on a long silence. */
  constructor(
    input: ReadableStream<Uint8Array>,
    private readonly output: (bytes: Uint8Array) => unknown,
    private readonly isPatient: boolean,
  ) {
    this.#input = input.getReader();
  }

  async #unlessSilent<T>(step: Promise<T>): Promise<T> {
    if (this.isPatient) return await step;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const silence = new Promise<never>((_, reject) => {
      const error = new UserError(`the other side was silent for ${SILENCE_MINUTES} minutes`);
      timer = setTimeout(reject, SILENCE_MINUTES * 60_000, error);
    });
    return await Promise.race([step, silence]).finally(() => clearTimeout(timer));
  }

  async #more(): Promise<Uint8Array> {
    const { value } = await this.#unlessSilent(this.#input.read());
    if (!value) throw new Cut("the connection was cut");
    this.bytes += value.length;
    return value;
  }

  async #take(length: number): Promise<Uint8Array> {
    const pieces = [this.#unread];
    for (let size = this.#unread.length; size < length; size += pieces.at(-1)!.length) pieces.push(await this.#more());
    const bytes = pieces.length > 1 ? concatBytes(pieces) : this.#unread;
    this.#unread = bytes.subarray(length);
    return bytes.subarray(0, length);
  }

  async write(data: string | Uint8Array): Promise<void> {
    this.bytes += data.length;
    try {
      await this.#unlessSilent(Promise.resolve(this.output(toBytes(data))));
    } catch (error) {
      if (error instanceof UserError) throw error;
      // The other side may have sent its reason before it left.
      for (;;) await this.receive();
    }
  }

  /** Skips whatever login scripts have printed, and gives the other side's protocol and version. */
  async greeting(): Promise<{ protocol: number; version: string }> {
    const pattern = new RegExp(`${GREETING} (\\d+) (\\S+)\\r?\\n`);
    for (let bytes = this.#unread; bytes.length < MAX_NOISE_BYTES; bytes = concatBytes([bytes, await this.#more()])) {
      // In this encoding, each byte is one character.
      const found = pattern.exec(new TextDecoder("latin1").decode(bytes));
      if (!found) continue;
      if (found[0].includes("\r")) break;
      this.#unread = bytes.subarray(found.index + found[0].length);
      return { protocol: Number(found[1]), version: found[2] };
    }
    throw garbled();
  }

  #writeFrame(kind: number, body: Uint8Array): Promise<void> {
    const head = new Uint8Array(HEAD_BYTES).fill(kind);
    new DataView(head.buffer).setUint32(1, body.length);
    return this.write(concatBytes([head, body]));
  }

  async #readFrame(): Promise<{ kind: number; body: Uint8Array }> {
    const head = await this.#take(HEAD_BYTES);
    const [kind, length] = [head[0], new DataView(head.buffer, head.byteOffset).getUint32(1)];
    if (![MESSAGE, PIECE, END_OF_PACK].includes(kind) || length > MAX_FRAME_BYTES) throw garbled();
    return { kind, body: await this.#take(length) };
  }

  async send(message: object): Promise<void> {
    const packed = through([toBytes(JSON.stringify(message))], new CompressionStream("gzip"));
    await this.#writeFrame(MESSAGE, concatBytes(await Array.fromAsync(packed)));
  }

  async receive(): Promise<JsonObject> {
    const { kind, body } = await this.#readFrame();
    if (kind !== MESSAGE) throw garbled();
    return await messageIn(body);
  }

  async sendPacks(packs: AsyncIterable<Deno.FsFile>): Promise<void> {
    for await (const file of packs) {
      for (const piece of rangeOf(file, 0, file.statSync().size)) await this.#writeFrame(PIECE, piece);
      await this.#writeFrame(END_OF_PACK, new Uint8Array());
    }
    await this.send({});
  }

  /** Each is closed when the next is taken. */
  async *receivePacks(): AsyncGenerator<Deno.FsFile> {
    for (let frame = await this.#readFrame();; frame = await this.#readFrame()) {
      if (frame.kind === MESSAGE) return void await messageIn(frame.body);
      const file = namelessFile();
      try {
        for (let size = 0; frame.kind === PIECE; frame = await this.#readFrame()) {
          if ((size += frame.body.length) > MAX_BYTES) throw garbled();
          writeAll(file, frame.body);
        }
        if (frame.kind === MESSAGE) throw await messageIn(frame.body).then(garbled);
        yield file;
      } finally {
        file.close();
      }
    }
  }
}

async function messageIn(body: Uint8Array): Promise<JsonObject> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of through([body], new DecompressionStream("gzip"))) {
      if ((size += chunk.length) > MAX_FRAME_BYTES) break;
      chunks.push(chunk);
    }
  } catch {
    throw garbled();
  }
  const message = parseObject(toText(concatBytes(chunks)));
  if (!message) throw garbled();
  if (message.error) throw new Refusal(String(message.error));
  return message;
}
