import { asArray, asInteger, asObject, asText, type JsonObject, parseObject } from "../../core/json.ts";
import { basename } from "../../core/paths.ts";
import { quotePosix } from "../../core/quote.ts";

export interface ShellCall {
  command: string;
  workdir?: string;
}

/** The command as a person would type it: the script of `bash -lc SCRIPT`, else the quoted words. */
export function commandText(command: unknown): string | undefined {
  if (!Array.isArray(command)) return asText(command);
  const argv = command.map(String);
  const isShell = /^(?:(?:ba|z|da|fi|k)?sh|pwsh|powershell)(?:\.exe)?$/.test(basename(argv[0] || "-"));
  return asText(
    isShell && /^-(?:\w*c|Command)$/.test(argv.at(-2) ?? "") ? argv.at(-1) : argv.map(quotePosix).join(" "),
  );
}

const STRING_FIELD = /\b(cmd|workdir)"?\s*:\s*("(?:[^"\\\n]|\\.){0,65536}"|'[^'\\\n]*'|`[^`\\$]*`)\s*[,}]/g;

/** The commands that a code-mode script spells out. Computed ones are known only when they end. */
export function scriptedCalls(script: string): ShellCall[] {
  const calls: ShellCall[] = [];
  for (const [, field, literal] of script.matchAll(STRING_FIELD)) {
    const value = literal[0] === '"' ? asText(parseObject(`{"value":${literal}}`)?.value) : literal.slice(1, -1);
    if (value && field === "cmd") calls.push({ command: value });
    else if (value && calls.length > 0) calls[calls.length - 1].workdir = value;
  }
  return calls;
}

export interface CallOutput {
  text: string;
  exitCode?: number;
  /** The number under which the command goes on running. */
  process?: string;
}

/** Reads a tool's output, which was JSON at first and became text with a header later. */
export function parseCallOutput(payload: JsonObject): CallOutput {
  const text = asText(payload.output) ?? asText(asObject(payload.output).content) ??
    asArray(payload.output).map((part) => asObject(part).text ?? "").join("\n");
  const wrapped = text.startsWith("{") ? parseObject(text) : undefined;
  if (wrapped) return { text: asText(wrapped.output) ?? "", exitCode: asInteger(asObject(wrapped.metadata).exit_code) };
  const header = text.slice(0, 400).split("\nOutput:")[0];
  const code = /^(?:Process exited with code|Exit code:) (-?\d+)$/m.exec(header)?.[1];
  const process = /^Process running with session ID (\d+)$/m.exec(header)?.[1];
  const printed = code || process ? text.slice(header.length + "\nOutput:\n".length) : text;
  return { text: printed, exitCode: code ? Number(code) : undefined, process };
}
