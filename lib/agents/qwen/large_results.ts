// What a tool showed on the screen is stored deflated when it is large, and a huge output goes to a file of its own.
import { statOf, toText } from "../../core/files.ts";
import { asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { portable } from "../../core/paths.ts";
import { findSecrets } from "../../core/secrets/mask.ts";
import { sideText } from "../shared/side_files.ts";
import type { Entry } from "../source.ts";
import { parsePath } from "./layout.ts";

const PACKED = "$qwenDisplayEnvelope";
const MOST_BYTES = 8 * 1024 * 1024;
/** Only the end of the path is used, because the home may have moved. */
const SAVED = /has been saved to: [^\n"]*?[\\/]+([0-9a-f]{64})[\\/]+(run_shell_command_\w+\.output)/g;

/** A result's `resultDisplay` as it was before it was packed. Undefined if it is damaged. */
export function unpacked(display: unknown): unknown {
  const { [PACKED]: isPacked, data } = asObject(display);
  if (!isPacked) return display;
  try {
    // Loaded here because an import would slow every command and hook.
    // deno-lint-ignore no-process-global
    const { inflateRawSync } = process.getBuiltinModule("node:zlib");
    return JSON.parse(toText(inflateRawSync(Uint8Array.fromBase64(String(data)), { maxOutputLength: MOST_BYTES })));
  } catch {
    return undefined;
  }
}

/**
 * Masking cannot see into a packed display, so one that may hold a secret is left out. The model is never sent it.
 * With `isSuspect`, it may repeat a secret that only its context gave away elsewhere.
 */
export function withoutPackedSecrets(line: string, isSuspect: boolean): string {
  const record = line.includes(PACKED) ? parseObject(line) : undefined;
  const { resultDisplay, ...rest } = asObject(record?.toolCallResult);
  if (!asObject(resultDisplay)[PACKED]) return line;
  const display = isSuspect ? undefined : unpacked(resultDisplay);
  return display === undefined || holdsSecret(display) ? JSON.stringify({ ...record, toolCallResult: rest }) : line;
}

function holdsSecret(value: unknown): boolean {
  if (typeof value === "string") return findSecrets(value).length > 0;
  return typeof value === "object" && value !== null && Object.values(value as JsonObject).some(holdsSecret);
}

function filesNamedIn(text: string, home: string): string[] {
  return Array.from(text.matchAll(SAVED), ([, project, name]) => `${home}/tmp/${project}/${name}`)
    .filter((path) => (statOf(path)?.size ?? Infinity) <= MOST_BYTES);
}

/** The whole text of a shell result that was cut, if its file is still there. */
export function savedResult(text: string, home: string): string | undefined {
  const [path] = filesNamedIn(text.split("\n", 2).join("\n"), home);
  return path && asText(sideText(path));
}

/** All sessions of a project share one folder for these, so only the transcript tells which are its own. */
export function outputFiles({ path }: Entry): string[] {
  return filesNamedIn(sideText(path), parsePath(portable(path))?.home ?? "");
}
