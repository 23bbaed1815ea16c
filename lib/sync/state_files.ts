import { UserError } from "../core/errors.ts";
import { readText, writeAtomic } from "../core/files.ts";
import { asArray, asText, type JsonObject, parseObject } from "../core/json.ts";
import { withLock } from "../core/lock.ts";
import { dataDir, withTilde } from "../core/paths.ts";

export function syncDir(): string {
  return `${dataDir()}/sync`;
}

/** A file that cannot be read is an error, because it may hold filters, or tell what the user has removed. */
export function readState(name: string): JsonObject {
  const path = `${syncDir()}/${name}`;
  const state = parseObject(readText(path) ?? "{}");
  if (!state) throw new UserError(`${withTilde(path)} does not hold one JSON object; mend or remove it`);
  return state;
}

/** Stores what `change` makes of a small file, unless that is the same. */
export function changeState<T extends object>(name: string, change: (state: JsonObject) => T): Promise<T> {
  return withLock(`${syncDir()}/state`, () => {
    const before = JSON.stringify(readState(name), null, 2);
    const state = change(JSON.parse(before));
    const after = JSON.stringify(state, null, 2);
    if (after !== before) writeAtomic(`${syncDir()}/${name}`, `${after}\n`);
    return state;
  });
}

export function textsIn(value: unknown): string[] {
  return asArray(value).flatMap((each) => asText(each) ?? []);
}
