// Shells ask the same question at each press of Tab. The last answer is stored with all that it depends on, because
// checking that takes a third of the time that opening the index does.
import { readBytes, toBytes, toText } from "../files.ts";
import { changedPaths } from "../index/bulk_stat.ts";
import { stampAt } from "../index/stamps.ts";
import { parseObject } from "../json.ts";
import { lastCompletionFile, programPath } from "../paths.ts";

/** Files and folders with the stamps that they had before an answer was made. */
export type Evidence = [path: string, stamp: number][];

/** Any variable that can choose a home, a file or a setting. */
const RELEVANT_VARIABLE = /^XMARKS_|HOME$|_DIR$|_DB$|^TZ$/;

function currentQuestion(): string {
  const variables = Object.entries(Deno.env.toObject()).filter(([name]) => RELEVANT_VARIABLE.test(name));
  return JSON.stringify([Deno.args, variables.sort()]);
}

export function recallCompletion(): string | undefined {
  try {
    const bytes = readBytes(lastCompletionFile()) ?? new Uint8Array();
    const end = bytes.indexOf(10);
    const { question, answer, stamps, size } = parseObject(toText(bytes.subarray(0, end))) ?? {};
    const paths = bytes.subarray(end + 1);
    if (question !== currentQuestion() || size !== paths.length) return undefined;
    return changedPaths(paths, stamps as number[]).length === 0 ? String(answer) : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the answer. Any answer also depends on the installed program. */
export function rememberCompletion(answer: string, given: Evidence = []): string {
  const evidence: Evidence = [...given, [programPath("xmarks"), stampAt(programPath("xmarks"))]];
  const paths = evidence.map(([path]) => `${path}\0`).join("");
  const stamps = evidence.map(([, stamp]) => stamp);
  const head = JSON.stringify({ question: currentQuestion(), answer, stamps, size: toBytes(paths).length });
  try {
    Deno.writeTextFileSync(lastCompletionFile(), `${head}\n${paths}`, { mode: 0o600 });
  } catch {
    // Then the next answer is worked out too.
  }
  return answer;
}
