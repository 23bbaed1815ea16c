// JSON-RPC 2.0 with one message on each line.
import { messageOf } from "../core/errors.ts";
import { concatBytes, toText } from "../core/files.ts";
import { asObject, isObject, type JsonObject } from "../core/json.ts";

export const CODES = {
  notJson: -32700,
  invalidRequest: -32600,
  noSuchMethod: -32601,
  invalidParams: -32602,
  internal: -32603,
  unsupportedVersion: -32022,
} as const;

export class RpcError extends Error {
  constructor(readonly code: number, message: string, readonly data?: JsonObject) {
    super(message);
  }
}

/** Gives the result of a request, or throws an `RpcError`. */
export type Handler = (method: string, params: JsonObject) => JsonObject | Promise<JsonObject>;

const LONGEST_LINE = 16 * 2 ** 20;
const NEWLINE = 10;

/** Answers each request in turn, until the input ends. */
export async function serve(
  input: AsyncIterable<Uint8Array>,
  write: (line: string) => void,
  handle: Handler,
): Promise<void> {
  for await (const line of linesOf(input)) {
    const response = line === undefined
      ? failure(null, new RpcError(CODES.invalidRequest, `a message may have ${LONGEST_LINE / 2 ** 20} MiB at most`))
      : line.trim() && await responseToLine(line, handle);
    if (response) write(`${JSON.stringify(response)}\n`);
  }
}

/** Gives undefined for a line that is too long, which is never held in memory. */
async function* linesOf(input: AsyncIterable<Uint8Array>): AsyncGenerator<string | undefined> {
  let [parts, size]: [Uint8Array[], number] = [[], 0];
  const keep = (part: Uint8Array): void => {
    size += part.length;
    if (size > LONGEST_LINE) parts = [];
    else parts.push(part);
  };
  const take = (): string | undefined => {
    const line = size > LONGEST_LINE ? undefined : toText(concatBytes(parts));
    [parts, size] = [[], 0];
    return line;
  };
  for await (const chunk of input) {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      keep(chunk.subarray(start, end));
      yield take();
    }
    keep(chunk.slice(start));
  }
  yield take();
}

async function responseToLine(line: string, handle: Handler): Promise<object | undefined> {
  let message: unknown;
  try {
    message = JSON.parse(line);
  } catch {
    return failure(null, new RpcError(CODES.notJson, "the line is not JSON"));
  }
  if (!Array.isArray(message) || message.length === 0) return await responseTo(message, handle);
  const responses = [];
  for (const each of message) responses.push(await responseTo(each, handle));
  return responses.some(Boolean) ? responses.filter(Boolean) : undefined;
}

/** A notification gets no response, and neither does a response. */
async function responseTo(message: unknown, handle: Handler): Promise<JsonObject | undefined> {
  const { jsonrpc, id, method, params, result, error } = asObject(message);
  const hasId = typeof id === "string" || typeof id === "number";
  if (method === undefined && (result !== undefined || error !== undefined)) return undefined;
  if (typeof method === "string" && id === undefined) return undefined;
  try {
    if (jsonrpc !== "2.0" || typeof method !== "string" || !hasId) {
      throw new RpcError(
        CODES.invalidRequest,
        'a request needs "jsonrpc": "2.0", a method, and a text or number as id',
      );
    }
    if (!isObject(params ?? {})) throw new RpcError(CODES.invalidParams, "params must be an object");
    return { jsonrpc, id, result: await handle(method, asObject(params)) };
  } catch (thrown) {
    return failure(hasId ? id : null, thrown);
  }
}

function failure(id: unknown, error: unknown): JsonObject {
  const { code, data } = error instanceof RpcError ? error : { code: CODES.internal, data: undefined };
  return { jsonrpc: "2.0", id, error: { code, message: messageOf(error), data } };
}
