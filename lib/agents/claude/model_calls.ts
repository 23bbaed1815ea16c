// Each block of an answer has a line of its own. All repeat the usage, and only the last has the whole output count.
import { asInteger, asObject, asText, asTime, isObject, type JsonObject } from "../../core/json.ts";
import type { ModelCall } from "../events.ts";
import type { Line } from "../shared/line.ts";
import type { Context } from "./context.ts";

type Tokens = Pick<ModelCall, "input" | "output" | "cacheRead" | "cacheWrite">;

const USAGE_FIELD = '"usage":';
const USAGE = new RegExp(
  String.raw`^\{"input_tokens":(\d{1,12}),"cache_creation_input_tokens":(\d{1,12}),` +
    String.raw`"cache_read_input_tokens":(\d{1,12}),(?:"cache_creation":\{[^{}]*\},)?"output_tokens":(\d{1,12})[,}]` +
    String.raw`.*?"type":"assistant","uuid":"[^"\\]*","timestamp":"([^"\\]*)"`,
);
const ID = /"message":\{[^{]*?"id":"([^"\\]+)"/;
const MODEL = /"message":\{[^{]*?"model":"([^"\\]+)"/;

export class ModelCalls {
  /** The latest answer, and the time of its first line. */
  readonly #latest: { id?: string; time: number };

  constructor(private readonly context: Context) {
    this.#latest = context.memory("calls", { time: 0 });
  }

  fromRecord(record: JsonObject): void {
    const { id, model, usage } = asObject(record.message);
    const name = asText(id) ?? asText(record.uuid);
    if (!name || !isObject(usage)) return;
    this.#emit(name, asText(model) ?? "", record.timestamp, {
      input: asInteger(usage.input_tokens),
      output: asInteger(usage.output_tokens),
      cacheRead: asInteger(usage.cache_read_input_tokens),
      cacheWrite: asInteger(usage.cache_creation_input_tokens),
    });
  }

  /** Reads only the two ends of an answer's line. False if they are not in the usual shape. */
  fromLine(line: Line, head: string): boolean {
    const start = line.objects.findLast((at) => isUsage(line.bytes, at));
    const usage = start && USAGE.exec(line.text(start));
    const [id, model] = [ID.exec(head)?.[1], MODEL.exec(head)?.[1]];
    if (!usage || !id || !model) return false;
    this.#emit(id, model, usage[5], {
      input: Number(usage[1]),
      output: Number(usage[4]),
      cacheRead: Number(usage[3]),
      cacheWrite: Number(usage[2]),
    });
    return true;
  }

  #emit(id: string, model: string, timestamp: unknown, { input, output, cacheRead, cacheWrite }: Tokens): void {
    if (model === "<synthetic>") return;
    const { reading, state } = this.context;
    const latest = this.#latest;
    if (latest.id !== id) [latest.id, latest.time] = [id, asTime(timestamp) ?? state.lastTime];
    const { time } = latest;
    reading.emit({ kind: "call", time, key: id, position: state.turn, model, input, output, cacheRead, cacheWrite });
  }
}

function isUsage(bytes: Uint8Array, object: number): boolean {
  const start = object - USAGE_FIELD.length;
  for (let i = 0; i < USAGE_FIELD.length; i++) if (bytes[start + i] !== USAGE_FIELD.charCodeAt(i)) return false;
  return true;
}
