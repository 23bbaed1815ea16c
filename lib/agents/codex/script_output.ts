import { parseObject } from "../../core/json.ts";
import { type CallOutput, parseCallOutput, resultIn, structuredOutput } from "./call_output.ts";

export interface ScriptOutput {
  /** The id of its cell, if the script is still running. */
  cell?: string;
  /** It could not be parsed, so nothing in it ran. */
  isInvalid: boolean;
  /** The error that ended it. */
  error?: CallOutput;
  /** What the script chose to print, piece by piece. */
  pieces: CallOutput[];
}

const HEADER = /^Script (?:running with cell ID (\S+)|\w+)\n(?:Wall time.*\n)?(?:Output:\n?)?/;
const ERROR_START = "Script error:\n";
/** Scripts that print only a command's output often add a line such as `exit_code=1`. */
const NOTE = /^(?:(exit(?:[_ ]?code)?)|session[_ ]?id)\s?[=:]\s?(-?\d+)\n?$/i;

export function parseScriptOutput([first = "", ...others]: string[]): ScriptOutput {
  const header = HEADER.exec(first);
  const texts = [first.slice(header?.[0].length), ...others].filter(Boolean);
  const error = texts.at(-1)?.startsWith(ERROR_START) ? texts.pop()!.slice(ERROR_START.length) : undefined;
  const stopped = header ? undefined : parseCallOutput(first);
  return {
    cell: header?.[1],
    isInvalid: texts.length === 0 && /^SyntaxError(?!.*JSON)/.test(error ?? ""),
    error: error ? parseCallOutput(error) : stopped?.fate && stopped,
    pieces: stopped?.fate ? [] : texts.flatMap(piecesOf),
  };
}

function piecesOf(text: string): CallOutput[] {
  const whole = structuredOutput(text);
  if (whole) return [whole];
  // Several results may be printed as a list, as the fields of an object, or one to a line.
  const list = /^[[{]/.test(text) &&
    (parseObject(`{"all":${text}}`) ?? parseObject(`{"all":[${text.trim().split("\n")}]}`));
  const results = Object.values((list && list.all) || {}).map((item) => resultIn(item?.value ?? item));
  if (results.length > 0 && results.every((result) => result !== undefined)) return results;
  return text === "{}" ? [] : [{ printed: text }];
}

/** True if a piece says how its command ended, or that it still runs. */
export function isResult({ exitCode, process }: CallOutput): boolean {
  return exitCode !== undefined || process !== undefined;
}

/**
 * Assigns the script's output to its `count` commands. If it is unclear which piece is whose, all the text goes to the
 * last command, so that it can still be searched, and no exit code is guessed.
 */
export function outputsFor(count: number, { pieces, error }: ScriptOutput): (CallOutput | undefined)[] {
  // `shell_command` throws its result if the command fails.
  const all = error && isResult(error) ? [...pieces, error] : pieces;
  const results = all.filter(isResult);
  const printed = all.map((piece) => piece.printed).filter(Boolean).join("\n");
  if (count === 1) {
    const [, isExit, number] = NOTE.exec(all.at(-1)?.printed ?? "") ?? [];
    // If the line about an exit code is all that was printed, it more likely came from the command than from the
    // script.
    const noted = !isExit ? { process: number } : all.length > 1 ? { exitCode: Number(number) } : {};
    return [{ ...noted, ...results.at(-1), printed }];
  }
  if (results.length === count || (error && results.length > 0 && results.length < count)) return results;
  if (all.length === count && results.length === 0) return all;
  return Array.from({ length: count }, (_, nth) => nth === count - 1 ? { printed } : undefined);
}
